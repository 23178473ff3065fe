package io.gmp.internal.monitor;

import io.gmp.internal.jdk.OsThread;
import io.gmp.internal.sched.M;

/** Decides whether one M is blocked or computes, from what Java and the OS say of it over time. */
final class BlockProbe {
  private final OsThread os = new OsThread();

  /** Whether the latest look found the M running. */
  private boolean computing;

  /** Forgets the looks so far. The M has moved on to another goroutine, so it was running. */
  void reset() {
    computing = true;
  }

  /** Returns whether {@code m} has said that it blocks, or Java knows it. Cheap. */
  static boolean isKnownBlocked(M m) {
    return m.isInSyscall() || m.getState() != Thread.State.RUNNABLE;
  }

  /**
   * Asks the OS, which is slow. After a pause of the JVM, sysmon can be awake before the M is, so
   * one that was computing counts as blocked only when two looks in a row find it asleep.
   */
  boolean look(M m) {
    boolean wasComputing = computing;
    try {
      computing = !os.looksBlocked(m, m.statPath());
    } catch (OutOfMemoryError | LinkageError e) {
      computing = true; // No evidence. The other Ms must still be looked at.
    }
    return !computing && !wasComputing;
  }

  boolean sawComputing() {
    return computing;
  }

  /** Returns the M's CPU time at the latest look, or {@link OsThread#UNKNOWN}. */
  long cpuNanos() {
    return os.cpuNanos();
  }
}
