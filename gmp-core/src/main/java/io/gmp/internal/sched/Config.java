package io.gmp.internal.sched;

import io.gmp.internal.jdk.Log;

/**
 * An engine's settings, already checked.
 *
 * @param name what its threads and warnings are called
 * @param maxProcs the first number of Ps, or {@link #FOLLOW_CPUS}
 * @param timeSliceNanos 0 turns preemption and overrun off
 * @param maxThreads the most Ms at one time
 * @param maxOverrun the most goroutines that compute without a P
 * @param maxStack the size of each M's stack, in bytes
 * @param freshThreads whether each goroutine gets a new virtual thread
 * @param keepAliveNanos how long spare Ms and stacks stay
 */
public record Config(
    String name,
    int maxProcs,
    long timeSliceNanos,
    int maxThreads,
    int maxOverrun,
    long maxStack,
    boolean freshThreads,
    long keepAliveNanos) {
  /** The value of {@code maxProcs} that follows {@link Runtime#availableProcessors}. */
  public static final int FOLLOW_CPUS = 0;

  /** The most Ps that an engine can have. */
  public static final int MAX_PROCS = 1024;

  /** Whether another thread can run while one spins. */
  public static final boolean MULTICORE = Runtime.getRuntime().availableProcessors() > 1;

  /** The settings of a scheduler whose builder was told nothing. */
  public static final Config DEFAULTS =
      new Config("gmp", FOLLOW_CPUS, 10_000_000, 10_000, 256, 64L << 20, false, 2_000_000_000L);

  /** Returns how many Ps an engine starts with. */
  int firstProcs() {
    return maxProcs == FOLLOW_CPUS ? cpus() : maxProcs;
  }

  /** Returns the number of Ps that follows the CPUs now. */
  public static int cpus() {
    return Math.min(Runtime.getRuntime().availableProcessors(), MAX_PROCS);
  }

  /** Returns what messages call the scheduler. */
  public String title() {
    return "scheduler ".concat(Log.quote(name));
  }
}
