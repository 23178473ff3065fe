package io.gmp.testing;

import io.gmp.Goroutine;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for conditions that no event announces. {@link Watchdog} ends a wait that never does. */
public final class Await {
  private Await() {}

  /** Polls until {@code condition} holds. */
  public static void until(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (Thread.currentThread().isInterrupted()) {
        throw new AssertionError("interrupted before the condition held");
      }
      LockSupport.parkNanos(200_000);
    }
  }

  /** Polls until every scheduler has loaded what it loads in the background. */
  public static void startUp() {
    until(
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().endsWith("-start-up")));
  }

  /** Polls until {@code goroutine} is parked. */
  public static void parked(Goroutine goroutine) {
    until(() -> goroutine.state() == Goroutine.State.WAITING);
  }
}
