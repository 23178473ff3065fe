package io.gmp.internal.sched;

import io.gmp.internal.jdk.Headroom;

/** Where a goroutine yields after its slice, or notices that its P has been taken. */
public final class SafePoint {
  private SafePoint() {}

  /** A safe point. Harmless on any thread, but not under a {@link SpinLock} or in runtime code. */
  public static void poll() {
    M m = M.current();
    if (m != null && m.preempt) {
      yieldIfPossible(m);
    }
  }

  /** Apart from {@link #poll}, so that every compiler inlines that. */
  private static void yieldIfPossible(M m) {
    if (m.engine.isSimulated() || Headroom.isLeft()) {
      yieldIfPreempted(m);
    }
  }

  static void yieldIfPreempted(M m) {
    Stack stack = m.stack;
    G g = stack == null ? null : stack.g;
    if (stack == null || g == null) {
      return;
    }
    assert !m.guard.isInside() : "a safe point in runtime code";
    Simulator simulator = m.engine.simulator;
    if (simulator != null) {
      simulator.safePoint(stack);
      return;
    }
    m.preempt = false; // Even if pinned: sysmon asks again, and a loop must not retry each time.
    if (stack.inSyscall) {
      return;
    }
    boolean overran = m.loss() == M.Loss.OVERRUN;
    if (!m.reenter()) {
      Lanes.yieldToOwnLane(stack, overran ? Stack.Requeue.PREEMPTED : Stack.Requeue.WOKEN);
      if (m.equals(M.current()) && m.guard.isLost() && m.loss() == null) {
        m.engine.sysmon.retryPreempt(m);
      }
      return;
    }
    boolean expired = m.p.sliceExpired || (overran && m.handoff.workWaitsFor(m.p));
    if (expired) {
      m.p.preemptions++;
    }
    boolean fits = m.lanes.fits(g, m.p);
    m.guard.leave();
    if (expired || (overran && !fits)) {
      Lanes.yieldToOwnLane(stack, Stack.Requeue.PREEMPTED);
    } else if (!fits) {
      Lanes.yieldToOwnLane(stack, Stack.Requeue.WOKEN); // The P serves another lane.
    }
  }
}
