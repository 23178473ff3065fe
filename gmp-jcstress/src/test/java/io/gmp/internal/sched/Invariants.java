package io.gmp.internal.sched;

import io.gmp.chaos.Chaos;

/** What the chaos test checks inside the engine. The rewritten classes call it. */
public final class Invariants {
  private Invariants() {}

  /** An M is about to acquire {@code p}, which nobody else may have. */
  public static void acquiring(Object p) {
    M holder = ((P) p).m;
    if (holder != null || !M.current().guard.isLost()) {
      Chaos.fail(new AssertionError(M.current() + " acquires a P held by " + holder));
    }
  }

  /** The caller is about to do what only the owner of {@code p} may. */
  public static void using(Object p) {
    M m = M.current();
    M holder = ((P) p).m;
    if (m == null || !m.equals(holder) || !m.guard.isInside()) {
      Chaos.fail(new AssertionError(m + " uses a P held by " + holder));
    }
  }

  /**
   * An M is about to run {@code goroutine}. If its lane can be held back, the P must serve that.
   */
  public static void running(Object goroutine) {
    M m = M.current();
    G g = (G) goroutine;
    if (!m.guard.isLost()
        && m.lanes.of(g).canBeHeldBack()
        && !m.lanes.fits(g, m.p)
        && !m.lanes.mustRunRegardless(g, m.lanes.of(g))) {
      Chaos.fail(new AssertionError(g + " runs on a P that serves " + m.p.lane.title()));
    }
  }

  /** The caller leaves the runtime: on the M where it entered, and still with its P. */
  public static void leaving(Object guard) {
    M m = M.current();
    if (m == null || !m.guard.equals(guard)) {
      Chaos.fail(new AssertionError("a guard was held across an unmount, and is left on " + m));
    } else if (m.guard.isInside()) {
      using(m.p);
    }
  }
}
