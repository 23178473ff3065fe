package io.gmp.internal;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends the JVM after a panic or a deadlock under {@code Go.main}. {@link System#exit} never returns
 * and waits for the shutdown hooks, and a hook may be waiting for the caller. So another thread
 * calls it, and a third halts the JVM if the hooks take too long.
 */
public final class FatalExit {
  private static final int STATUS = 2;

  /** While the caller waits, no goroutine that joins it can carry on as if all were well. */
  private static final Duration CALLER_WAITS = Duration.ofSeconds(1);

  private static final Duration HOOKS_MAY_TAKE = Duration.ofSeconds(5);
  private static final AtomicBoolean BEGUN = new AtomicBoolean();

  private FatalExit() {}

  /** Begins the exit. Returns only if the hooks are slow, in case they wait for the caller. */
  public static void begin() {
    if (BEGUN.compareAndSet(false, true)) {
      try {
        Thread.ofPlatform().name("gmp-halt").daemon().start(FatalExit::haltLater);
        Thread.ofPlatform().name("gmp-exit").daemon(false).start(() -> System.exit(STATUS));
      } catch (VirtualMachineError noThread) {
        System.exit(STATUS);
      }
    }
    sleep(CALLER_WAITS);
  }

  /** Never returns once {@link #begin} has been called. */
  public static void blockIfBegun() {
    while (BEGUN.get()) {
      sleep(HOOKS_MAY_TAKE);
    }
  }

  private static void haltLater() {
    sleep(HOOKS_MAY_TAKE);
    Runtime.getRuntime().halt(STATUS);
  }

  private static void sleep(Duration duration) {
    long end = System.nanoTime() + duration.toNanos();
    for (long left = duration.toNanos(); left > 0; left = end - System.nanoTime()) {
      Thread.interrupted();
      LockSupport.parkNanos(left);
    }
  }
}
