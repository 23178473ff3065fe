package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import org.jspecify.annotations.Nullable;

/**
 * What a P does differently once slices are being used up, so that nothing waits behind hogs for
 * long and hogs do not starve. For the P's owner only.
 *
 * <ul>
 *   <li>A runnext chain ends with its slice.
 *   <li>The global queue then goes ahead of the ring, since 61 ticks could be 61 slices. If that
 *       turn itself uses up a slice, the ring is next.
 *   <li>Preempted goroutines go last, but one gets a turn after each slice of other work.
 * </ul>
 */
final class Fairness {
  private final Engine engine;
  private final P p;

  /** How many more goroutines the global queue may put ahead of the ring. */
  private int globalCredit;

  /** The tick of the latest slice that began on that credit. */
  private int creditTick = -1;

  /** When this P first chose other work over a preempted goroutine. */
  private long passedOverAt = NEVER;

  Fairness(Engine engine, P p) {
    this.engine = engine;
    this.p = p;
  }

  void endSlice() {
    p.sliceExpired = false;
    p.turnsPending = true;
    p.queue.sweep();
    globalCredit =
        p.schedTick == creditTick ? 0 : engine.standby.woken.size() + engine.global.size();
    G chained = p.schedTick == p.chainTick ? p.queue.pollNext() : null;
    p.schedTick++;
    if (chained != null) {
      p.queue.add(chained);
      engine.idle.wakeP();
    }
  }

  /** Returns a goroutine whose turn has come ahead of the ring's, if any. */
  @Nullable G pollOutOfTurn() {
    p.turnsPending = globalCredit != 0 || !engine.preempted.isEmpty();
    G g = isPreemptedTurn() ? pollPreempted() : null;
    return g != null ? g : pollOnCredit();
  }

  private boolean isPreemptedTurn() {
    if (engine.preempted.isEmpty()) {
      passedOverAt = NEVER;
      return false;
    }
    long now = Clock.now();
    passedOverAt = Math.min(passedOverAt, now);
    return now - passedOverAt >= engine.config.timeSliceNanos();
  }

  private @Nullable G pollOnCredit() {
    G g = globalCredit == 0 ? null : engine.search.pollGlobal(p, 1);
    if (g == null) {
      globalCredit = 0;
    } else {
      globalCredit--;
      creditTick = p.schedTick + 1;
    }
    return g;
  }

  @Nullable G pollPreempted() {
    passedOverAt = NEVER;
    return engine.preempted.poll();
  }
}
