package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import org.jspecify.annotations.Nullable;

/**
 * Where a P departs from Go's order of work, so that nothing waits long behind hogs and nothing
 * starves. For the P's owner only.
 *
 * <ul>
 *   <li>The woken list goes first, but other work gets a turn after each few of them.
 *   <li>A runnext chain ends with its slice or, without slices, after a number of links.
 *   <li>After a slice has been used up, the global queue goes ahead of the ring, since 61 ticks
 *       could be 61 slices. If that turn itself uses up a slice, the ring is next.
 *   <li>Preempted goroutines go last, but one gets a turn after each slice of other work.
 * </ul>
 */
final class Fairness {

  private static final int MAX_CHAIN_WITHOUT_SLICES = 1024;

  private final P p;

  private final Idle idle;
  private final long sliceNanos;

  /** How many more goroutines the global queue may put ahead of the ring. */
  private int globalCredit;

  /** The tick of the latest slice that began on that credit. */
  private int creditTick = -1;

  /** When this P first chose other work over a preempted goroutine. */
  private long passedOverAt = NEVER;

  private int chainLength;

  Fairness(Engine engine, P p) {
    this.p = p;

    idle = engine.idle;
    sliceNanos = engine.config.timeSliceNanos();
  }

  /** Without slices, called at each dispatch from runnext. */
  void limitChain() {
    chainLength = p.chainTick == p.schedTick ? chainLength + 1 : 1;
    if (chainLength == MAX_CHAIN_WITHOUT_SLICES) {
      p.sliceExpired = true;
    }
  }

  void endSlice() {
    p.sliceExpired = false;
    p.turnsPending = true;
    p.queue.sweep();
    globalCredit = p.schedTick == creditTick ? 0 : p.laneQueue().mainSize();
    G chained = p.schedTick == p.chainTick ? p.queue.pollNext() : null;
    p.schedTick++;
    if (chained != null) {
      p.queue.add(chained);
      idle.wakeP();
    }
  }

  /** Returns a preempted goroutine, if this P has passed them over for a whole slice. */
  @Nullable G pollPreemptedIfDue() {
    boolean anyPreempted = p.laneQueue().hasPreempted();
    p.turnsPending = globalCredit != 0 || anyPreempted;
    if (!anyPreempted) {
      passedOverAt = NEVER;
      return null;
    }
    long now = Clock.now();
    passedOverAt = Math.min(passedOverAt, now);
    return now - passedOverAt >= sliceNanos ? pollPreempted() : null;
  }

  /**
   * At the start of a turn, returns a preempted goroutine if the lane's turns have passed them over
   * for a slice. A turn is too short for {@link #pollPreemptedIfDue} to notice.
   */
  @Nullable G pollPreemptedAtNewTurn() {
    LaneState lane = p.lane;
    if (!lane.queue.hasPreempted()) {
      return null;
    }
    long now = Clock.now();
    lane.passedOverAt = Math.min(lane.passedOverAt, now);
    return now - lane.passedOverAt >= sliceNanos ? pollPreempted() : null;
  }

  @Nullable G pollPreempted() {
    if (Lanes.armed() && p.lane.passedOverAt != NEVER) {
      p.lane.passedOverAt = NEVER;
    }
    passedOverAt = NEVER;
    return p.laneQueue().pollPreempted();
  }

  /** Returns whether the global queue goes ahead of the ring. */
  boolean hasGlobalCredit() {
    return globalCredit != 0;
  }

  /** Records such a turn. If it found the global queue empty, the rest of the credit lapses. */
  void useGlobalCredit(boolean found) {
    if (found) {
      globalCredit--;
      creditTick = p.schedTick + 1;
    } else {
      globalCredit = 0;
    }
  }
}
