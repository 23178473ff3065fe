package io.gmp.internal.sched;

import io.gmp.internal.jdk.Headroom;
import java.lang.invoke.MutableCallSite;

/** Safe points: where a goroutine gives way after its slice, or notices that its P is gone. */
public final class Preemption {
  private Preemption() {}

  /** A safe point. Harmless on any thread, but not under a {@link SpinLock} or in runtime code. */
  public static void poll() {
    M m = M.current();
    if (m != null && m.preempt && (m.engine.isSimulated() || Headroom.isLeft())) {
      standAside(m);
    }
  }

  /**
   * Returns the {@code ()void} call site of every woven safe point. It calls {@link #poll} while
   * other work waits behind a hog, and otherwise does nothing, which compiled code folds away.
   */
  public static MutableCallSite safePoint() {
    return WovenSwitch.site();
  }

  static void standAside(M m) {
    Stack stack = m.stack;
    if (stack == null || stack.g == null) {
      return;
    }
    assert !m.guard.isInside() : "a safe point in runtime code";
    if (m.engine.simulator != null) {
      m.engine.simulator.safePoint(stack);
      return;
    }
    m.preempt = false; // Even if pinned: sysmon asks again, and a loop must not retry each time.
    if (stack.inSyscall) {
      return;
    }
    boolean overran = m.loss == M.Loss.OVERRUN;
    if (!m.reenter()) {
      stack.yieldTo(overran ? Stack.Requeue.PREEMPTED : Stack.Requeue.GLOBAL);
      if (m.equals(M.current()) && m.guard.isLost() && m.loss == null) {
        m.engine.sysmon.retaker.keepAsking(m);
      }
      return;
    }
    boolean expired = m.p.sliceExpired || (overran && m.engine.handoff.workWaitsFor(m.p));
    if (expired) {
      m.p.preemptions++;
    }
    m.guard.leave();
    if (expired) {
      stack.yieldTo(Stack.Requeue.PREEMPTED);
    }
  }
}
