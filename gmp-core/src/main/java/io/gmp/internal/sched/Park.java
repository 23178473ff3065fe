package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.timer.Timer;
import java.util.concurrent.locks.LockSupport;

/**
 * The one way to wait, for goroutines and plain threads alike. The way to wake is {@link
 * LockSupport#unpark}, which for a goroutine reaches {@link Stack#execute} on the waker's thread
 * and so puts it in the waker's runnext.
 */
public final class Park {
  private Park() {}

  /**
   * Parks until unparked, interrupted or past the {@link Clock} deadline, or for no reason: call it
   * in a loop on a condition. The caller holds no {@link SpinLock}.
   */
  public static void park(WaitReason reason, long deadline) {
    Stack stack = Stack.current();
    if (stack == null) {
      parkPlainThread(reason, deadline);
      return;
    }
    if (deadline != NEVER) {
      setAlarm(stack, deadline);
    }
    stack.waitReason = reason.code();
    try {
      if (stack.lock != null) {
        handOffBeforePinnedWait();
      }
      if (Probes.armed()) {
        stack.engine.probes.park(stack, reason);
      } else {
        LockSupport.park();
      }
    } catch (StackOverflowError tooDeepToUnmount) {
      parkPinned();
    } finally {
      stack.waitReason = 0;
      if (deadline != NEVER) {
        requireNonNull(stack.alarm).stop();
      }
    }
    Preemption.poll();
  }

  private static void parkPlainThread(WaitReason reason, long deadline) {
    if (deadline == NEVER) {
      LockSupport.park(reason);
    } else {
      LockSupport.parkNanos(reason, deadline - Clock.now());
    }
  }

  private static void setAlarm(Stack stack, long deadline) {
    if (stack.alarm == null) {
      stack.alarm = new Alarm(stack);
    }
    Timers.startBeforePark(stack.alarm, deadline);
  }

  /** G1 refuses a stack chunk of more than half a region, so the goroutine keeps its M. */
  private static void parkPinned() {
    handOffBeforePinnedWait();
    VirtualThreads.pin();
    try {
      LockSupport.park();
    } finally {
      VirtualThreads.unpin();
    }
  }

  /** Frees the P for the length of the wait; the safe point after it gets one back. */
  private static void handOffBeforePinnedWait() {
    M m = requireNonNull(M.current());
    m.engine.handoff.giveUpP(m);
    m.preempt = true;
  }

  /** Waits until the {@link Clock} deadline. */
  public static void sleepUntil(long deadline) throws InterruptedException {
    Headroom.ensure();
    Preemption.poll();
    while (!Thread.interrupted()) {
      if (Clock.now() >= deadline) {
        return;
      }
      park(WaitReason.SLEEP, deadline);
    }
    throw new InterruptedException();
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

  /** Ends a timed park. One that fires late is a spurious wake-up, which every caller tolerates. */
  static final class Alarm extends Timer {
    private final Stack sleeper;

    private Alarm(Stack sleeper) {
      this.sleeper = sleeper;
    }

    @Override
    protected void fire(long now) {
      sleeper.unpark();
    }
  }
}
