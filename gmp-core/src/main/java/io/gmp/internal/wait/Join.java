package io.gmp.internal.wait;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Idle;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.SafePoint;
import org.jspecify.annotations.Nullable;

/** Waits for a goroutine to settle: to finish, or to be abandoned by a cancel. */
public final class Join {
  private Join() {}

  /** Returns false if the {@link Clock} deadline came first. */
  public static boolean await(G g, long deadline) throws InterruptedException {
    Headroom.ensure();
    SafePoint.poll();
    Gate gate = gateUnlessSettled(g, deadline);
    return gate == null || gate.await(WaitReason.JOIN, deadline);
  }

  /** Waits whatever happens, and keeps the interrupt flag. */
  public static void awaitUninterruptibly(G g) {
    Gate gate = gateUnlessSettled(g, NEVER);
    if (gate != null) {
      gate.awaitUninterruptibly(WaitReason.JOIN);
    }
  }

  private static @Nullable Gate gateUnlessSettled(G g, long deadline) {
    if (g.isSettled()) {
      return null;
    }
    if (deadline == NEVER && g.equals(G.current())) {
      throw new IllegalStateException("a goroutine cannot wait for its own end");
    }
    return M.current() == null && settlesSoon(g, deadline) ? null : installGate(g);
  }

  /**
   * Returns the gate that will open when {@code g} settles, or null if it has. This installs the
   * gate and then reads the status; the goroutine writes its status and then reads the gate.
   */
  static @Nullable Gate installGate(G g) {
    Gate gate = gateOf(g);
    return g.isSettled() ? null : gate;
  }

  /** Returns the gate of {@code g}. If {@code g} has already settled, it may never open. */
  public static Gate gateOf(G g) {
    if (g.joiners() == null) {
      g.installJoiners(new Gate());
    }
    return (Gate) requireNonNull(g.joiners());
  }

  /** A plain thread spins for a moment first, since parking costs it and the M a system call. */
  private static boolean settlesSoon(G g, long deadline) {
    long until = Config.MULTICORE ? Math.min(Clock.now() + Idle.SPIN_NANOS, deadline) : 0;
    while (!g.isSettled() && Clock.now() < until) {
      Thread.onSpinWait();
    }
    return g.isSettled();
  }
}
