package io.gmp.internal.wait;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Simulator;
import java.time.Duration;
import java.time.Instant;

/** The kernel's {@link Clock}, for gmp-netpoll, which cannot see the kernel. */
public final class Deadlines {
  private Deadlines() {}

  /** See {@link Clock#now}. */
  public static long now() {
    return Clock.now();
  }

  /** See {@link Clock#after(Duration)}. */
  public static long after(Duration delay) {
    return Clock.after(delay);
  }

  /** See {@link Clock#after(long)}. */
  public static long after(long delayNanos) {
    return Clock.after(delayNanos);
  }

  /** Returns whether the caller runs in a simulation, and so on its clock. */
  public static boolean areSimulated() {
    return Simulator.current() != null;
  }

  /** See {@link Clock#wallTime}. */
  public static Instant wallTime() {
    return Clock.wallTime();
  }
}
