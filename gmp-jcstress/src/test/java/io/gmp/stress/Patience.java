package io.gmp.stress;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.chan.Channel;
import io.gmp.internal.sched.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/**
 * The deadline for an actor that really waits, so that a lost wake-up is an outcome and not a hang.
 * Once one wait has run out the others do not wait, or the report would take hours.
 */
public final class Patience {
  private static final Duration LIMIT = Duration.ofSeconds(10);

  private static volatile boolean exhausted;

  /** A wait until a {@link Clock} deadline. */
  public interface Wait<T> {
    T until(long deadline) throws InterruptedException;
  }

  private Patience() {}

  /** Returns what the wait did, as text. */
  public static String await(Wait<?> wait) {
    long deadline = exhausted ? 0 : Clock.after(LIMIT);
    String result = attempt(wait, deadline);
    if (Clock.now() < deadline) {
      return result;
    }
    exhausted = true;
    return "never woken";
  }

  /** As {@link #await}, for what another actor does once it is woken. Returns "true" if it did. */
  @SuppressWarnings("ThreadPriorityCheck")
  public static String spinUntil(BooleanSupplier done) {
    return await(
        deadline -> {
          while (!done.getAsBoolean() && Clock.now() < deadline) {
            Thread.yield();
          }
          return true;
        });
  }

  /** As {@link #await}, for a wait that joins its queue and at once gives up. */
  public static String giveUp(Wait<?> wait) {
    return attempt(wait, 0);
  }

  /** As {@link #giveUp}, because of an interrupt. Adds "and flag" if that is still set. */
  public static String interrupted(Wait<?> wait) {
    Thread.currentThread().interrupt();
    String result = attempt(wait, NEVER);
    return Thread.interrupted() ? result + " and flag" : result;
  }

  private static String attempt(Wait<?> wait, long deadline) {
    try {
      return describe(wait.until(deadline));
    } catch (InterruptedException | RuntimeException e) {
      return e.getClass().getSimpleName();
    }
  }

  /** Names what a channel returned. */
  public static String describe(Object result) {
    if (result instanceof Instant) {
      return "tick";
    }
    return result == null ? "closed" : result.equals(Channel.EMPTY) ? "empty" : result.toString();
  }
}
