package io.gmp.internal.sched;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An engine's counters and queue lengths, each read at its own moment and without stopping anybody.
 *
 * @param time when, by the {@link Clock}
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
      long preemptions) {}

  /** One M, known by its thread id. */
  public record Machine(
      long id, int proc, long goroutine, boolean spinning, boolean parked, boolean locked) {}

  static Gauges read(Engine engine) {
    long spawns = 0;
    long steals = 0;
    long handOffs = 0;
    long preemptions = 0;
    for (P p : engine.resize.all()) {
      spawns += p.ledger.spawned();
      steals += p.steals;
      handOffs += p.handOffs;
      preemptions += p.preemptions;
    }
    for (Inbox inbox : engine.global.inboxes()) {
      spawns += inbox.ledger.spawned();
    }
    List<Proc> procs = new ArrayList<>();
    for (P p : engine.procs) {
      procs.add(read(p));
    }
    return new Gauges(
        Clock.now(),
        Math.min(engine.idle.procs(), procs.size()),
        engine.threads.count(),
        engine.idle.spinners(),
        engine.shutdown.isTerminated() ? 0 : engine.idle.threads(),
        engine.global.size() + engine.preempted.size() + engine.standby.woken.size(),
        engine.shutdown.liveGoroutines(),
        spawns,
        steals,
        handOffs,
        preemptions,
        List.copyOf(procs));
  }

  private static Proc read(P p) {
    M m = p.m;
    RunQueue queue = p.queue;
    return new Proc(
        p.id,
        m == null ? NONE : m.threadId(),
        m == null ? NONE : goroutineOn(m.stack),
        queue.size(),
        queue.hasNext(),
        p.timers.size(),
        p.stacks.size(),
        Integer.toUnsignedLong(p.schedTick),
        p.ledger.spawned(),
        p.steals,
        p.handOffs,
        p.preemptions);
  }

  static Machine read(M m) {
    Stack stack = m.stack;
    return new Machine(
        m.threadId(),
        m.guard.isLost() ? NONE : m.p.id,
        goroutineOn(stack),
        m.spinning,
        stack == null && m.getState() != Thread.State.RUNNABLE,
        stack != null && stack.lock != null);
  }

  private static long goroutineOn(@Nullable Stack stack) {
    G g = stack == null ? null : stack.g;
    return g == null ? NONE : g.id;
  }
}
