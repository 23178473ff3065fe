package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** The one place that reads time: monotonic nanoseconds since gmp was loaded, never negative. */
public final class Clock {
  private static final long ORIGIN = System.nanoTime();

  private Clock() {}

  /** Returns the current time. */
  public static long now() {
    Simulator simulator = Simulator.current();
    return simulator == null ? realNow() : simulator.now();
  }

  /** As {@link #now}, but never a simulation's time. */
  public static long realNow() {
    return System.nanoTime() - ORIGIN;
  }

  /** Spins for that much real time, and returns {@link #realNow}. */
  static long spinFor(long nanos) {
    long now = realNow();
    for (long end = now + nanos; now < end; now = realNow()) {
      Thread.onSpinWait();
    }
    return now;
  }

  /** Returns the time of day. */
  public static Instant wallTime() {
    Simulator simulator = Simulator.current();
    return simulator == null ? Instant.now() : simulator.wallTime();
  }

  /** Returns the time after {@code delay}: now if that is negative, never if it is enormous. */
  public static long after(Duration delay) {
    return after(TimeUnit.NANOSECONDS.convert(requireNonNull(delay, "duration")));
  }

  /** As {@link #after(Duration)}, in nanoseconds. */
  public static long after(long delayNanos) {
    long when = now() + Math.max(delayNanos, 0);
    return when < 0 ? NEVER : when;
  }
}
