package io.gmp.internal.wait;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.MonitorPinning;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Handoff;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.Probes;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.sched.Stack;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The one way to wait, for goroutines and plain threads alike. A waker normally calls {@link
 * Waiter#wake}, which for a goroutine is {@link Stack#unpark}. {@link LockSupport#unpark} works
 * too, by way of the JDK. Either puts the goroutine in the waker's runnext.
 */
public final class Park {
  private Park() {}

  /**
   * Parks until unparked, interrupted or past the {@link Clock} deadline, or for no reason: call it
   * in a loop on a condition. The caller holds no {@link SpinLock}.
   */
  public static void park(WaitReason reason, long deadline) {
    park(Stack.current(), reason, deadline);
  }

  /** As {@link #park(WaitReason, long)}, for a caller that knows its stack, or that it has none. */
  static void park(@Nullable Stack stack, WaitReason reason, long deadline) {
    if (stack == null) {
      parkPlainThread(reason, deadline);
      return;
    }
    stack.beginWait(reason.code(), deadline);
    try {
      if (stack.isLocked()) {
        Handoff.beforePinnedWait();
      }
      if (Simulator.current() != null && MonitorPinning.holdsCaller()) {
        simulatePinnedWait();
      } else if (Probes.armed()) {
        parkForProbes(stack, reason);
      } else {
        LockSupport.park();
      }
    } catch (StackOverflowError tooDeepToUnmount) {
      Simulator simulator = Simulator.current();
      if (simulator == null) {
        parkPinned();
      } else if (!simulator.waitMounted()) {
        throw tooDeepToUnmount;
      }
    } finally {
      stack.endWait(deadline);
    }
    SafePoint.poll();
  }

  private static void simulatePinnedWait() {
    if (!requireNonNull(Simulator.current()).waitMounted()) {
      throw new AssertionError("a simulated goroutine cannot wait here inside synchronized");
    }
  }

  private static void parkPlainThread(WaitReason reason, long deadline) {
    if (deadline == NEVER) {
      LockSupport.park(reason);
    } else {
      LockSupport.parkNanos(reason, deadline - Clock.now());
    }
  }

  private static void parkForProbes(Stack stack, WaitReason reason) {
    Probes probes = stack.engine().probes();
    if (!probes.timesWaits()) {
      LockSupport.park();
      return;
    }
    Waiter waiter = Waiter.of(stack);
    if (waiter != null) {
      waiter.releasedAt = null;
    }
    long began = Clock.now();
    LockSupport.park();
    long nanos = Clock.now() - began;
    stack.endWait(NEVER); // A dump must not show the goroutine as waiting while it is sampled.
    probes.waited(stack, reason.code(), nanos);
  }

  /** G1 refuses a stack chunk of more than half a region, so the goroutine keeps its M. */
  private static void parkPinned() {
    Handoff.beforePinnedWait();
    VirtualThreads.pin();
    try {
      LockSupport.park();
    } finally {
      VirtualThreads.unpin();
    }
  }

  /** Waits until the {@link Clock} deadline. */
  public static void sleepUntil(long deadline) throws InterruptedException {
    Headroom.ensure();
    SafePoint.poll();
    while (!Thread.interrupted()) {
      if (Clock.now() >= deadline) {
        return;
      }
      park(WaitReason.SLEEP, deadline);
    }
    throw new InterruptedException();
  }

  /**
   * Returns whether spinning for a lock may pay; Go's canSpin. For a goroutine, another P must be
   * running, to hold the lock, and its own P must have nothing else to run.
   */
  public static boolean canSpin() {
    M m = M.current();
    return Config.MULTICORE && (m == null || m.hasTimeToSpin());
  }

  /** A {@link SafePoint}, for gmp-netpoll, which cannot see the kernel. */
  public static void safePoint() {
    SafePoint.poll();
  }

  /** Goes to the back of the global queue. A plain thread just yields. */
  public static void gosched() {
    Headroom.ensure();
    yieldTo(Stack.Requeue.GLOBAL);
  }

  /** Goes to the back of this P's ring, so that a goroutine just woken runs first. */
  public static void goyield() {
    yieldTo(Stack.Requeue.LOCAL);
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private static void yieldTo(Stack.Requeue where) {
    Stack stack = Stack.current();
    if (stack == null) {
      Thread.yield();
    } else {
      stack.yieldTo(where);
    }
  }
}
