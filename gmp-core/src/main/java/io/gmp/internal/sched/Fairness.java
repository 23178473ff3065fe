package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import org.jspecify.annotations.Nullable;

/**
 * How a P changes its order of work once slices are being used up, so that nothing waits long
 * behind hogs and hogs do not starve. For the P's owner only.
 *
 * <ul>
 *   <li>A runnext chain ends with its slice.
 *   <li>The global queue then goes ahead of the ring, since 61 ticks could be 61 slices. If that
 *       turn itself uses up a slice, the ring is next.
 *   <li>Preempted goroutines go last, but one gets a turn after each slice of other work.
 * </ul>
 */
final class Fairness {
  private final P p;
  private final GlobalQueue global;
  private final Idle idle;
  private final long sliceNanos;

  /** How many more goroutines the global queue may put ahead of the ring. */
  private int globalCredit;

  /** The tick of the latest slice that began on that credit. */
  private int creditTick = -1;

  /** When this P first chose other work over a preempted goroutine. */
  private long passedOverAt = NEVER;

  Fairness(Engine engine, P p) {
    this.p = p;
    global = engine.global;
    idle = engine.idle;
    sliceNanos = engine.config.timeSliceNanos();
  }

  void endSlice() {
    p.sliceExpired = false;
    p.turnsPending = true;
    p.queue.sweep();
    globalCredit = p.schedTick == creditTick ? 0 : global.sizeWithoutPreempted();
    G chained = p.schedTick == p.chainTick ? p.queue.pollNext() : null;
    p.schedTick++;
    if (chained != null) {
      p.queue.add(chained);
      idle.wakeP();
    }
  }

  /** Returns a preempted goroutine, if this P has passed them over for a whole slice. */
  @Nullable G pollPreemptedIfDue() {
    boolean anyPreempted = global.hasPreempted();
    p.turnsPending = globalCredit != 0 || anyPreempted;
    if (!anyPreempted) {
      passedOverAt = NEVER;
      return null;
    }
    long now = Clock.now();
    passedOverAt = Math.min(passedOverAt, now);
    return now - passedOverAt >= sliceNanos ? pollPreempted() : null;
  }

  @Nullable G pollPreempted() {
    passedOverAt = NEVER;
    return global.pollPreempted();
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
