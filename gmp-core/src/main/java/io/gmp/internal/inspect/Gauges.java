package io.gmp.internal.inspect;

import java.util.List;

/**
 * An engine's counters and queue lengths, each read at its own moment and without stopping anybody.
 *
 * @param time when, by the {@code Clock}
 * @param sharedQueue the runnable goroutines outside the Ps
 * @param procs the Ps in use, by id; the totals include those that a resize has retired
 */
public record Gauges(
    long time,
    int idleProcs,
    int threads,
    int spinningThreads,
    int idleThreads,
    int sharedQueue,
    long goroutines,
    long spawns,
    long steals,
    long handOffs,
    long preemptions,
    List<Proc> procs) {
  /** In place of the id of a P, an M or a goroutine. */
  public static final int NONE = -1;

  /** Returns how many goroutines are queued. */
  public int runnable() {
    return sharedQueue + procs.stream().mapToInt(Proc::runnable).sum();
  }

  /**
   * One P.
   *
   * @param thread the thread id of its M
   * @param goroutine the id of the goroutine that it runs
   * @param ring the queue's length without runnext
   */
  public record Proc(
      int id,
      long thread,
      long goroutine,
      int ring,
      boolean hasNext,
      int timers,
      int freeStacks,
      long slices,
      long spawns,
      long steals,
      long handOffs,
      long preemptions) {
    public boolean idle() {
      return thread == NONE;
    }

    /** Returns the id of the goroutine that it runs, or 0. */
    public long running() {
      return Math.max(goroutine, 0);
    }

    public int runnable() {
      return ring + (hasNext ? 1 : 0);
    }
  }

  /** One M, known by its thread id. */
  public record Machine(
      long id, int proc, long goroutine, boolean spinning, boolean parked, boolean locked) {}
}
