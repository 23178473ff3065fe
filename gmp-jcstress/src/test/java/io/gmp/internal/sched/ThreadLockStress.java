package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.stress.Meeting;
import io.gmp.stress.Patience;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A goroutine that is locked to its thread yields, and gets a P back on that thread. */
public final class ThreadLockStress {
  private static final Field THREAD;
  private static final Constructor<ThreadLock> LOCK;

  static {
    try {
      THREAD = Stack.class.getDeclaredField("thread");
      THREAD.setAccessible(true);
      LOCK = ThreadLock.class.getDeclaredConstructor(M.class, Stack.class);
      LOCK.setAccessible(true);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private ThreadLockStress() {}

  /** One actor stands in for the goroutine's pinned thread, and really parks. */
  private static final class Locked {
    final Rig rig = new Rig(2);
    final M m = rig.running(0);
    final P first = m.p;
    final M other = rig.scheduling(1);
    final Meeting meeting = new Meeting();
    private final Stack stack = rig.stackFor(rig.tally.newG());
    private volatile boolean resumed;
    volatile boolean neverQueued;

    void yieldP() {
      try {
        THREAD.set(stack, Thread.currentThread());
        stack.lock = LOCK.newInstance(m, stack);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError(e.getMessage(), e);
      }
      LockSupport.parkNanos(1); // Uses up the permit that the last yield left.
      meeting.meet();
      stack.yieldTo(Stack.Requeue.GLOBAL);
      resumed = true;
    }

    /** Does what {@link M} does with such a goroutine, and returns whether that goes on. */
    String dequeue() {
      while (rig.engine.global.pollThreadLocked() == null) {
        if (neverQueued) {
          return "never queued";
        }
        Thread.onSpinWait();
      }
      stack.lock.resume(other.release());
      String outcome = Patience.spinUntil(() -> resumed);
      LockSupport.unpark(resumed ? null : stack.thread);
      return outcome;
    }
  }

  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "It goes on with the other M's P")
  @Outcome(expect = FORBIDDEN, desc = "The M sleeps with a P")
  @State
  public static class YieldAgainstDequeue {
    private final Locked locked = new Locked();

    @Actor
    public void goroutine(LL_Result result) {
      locked.yieldP();
      result.r2 = locked.m.heldP() == locked.other.p;
    }

    @Actor
    public void machine(LL_Result result) {
      locked.meeting.meet();
      result.r1 = locked.dequeue();
    }
  }

  @JCStressTest
  @Outcome(id = "true, 1", expect = ACCEPTABLE, desc = "One of the two handed the P off")
  @Outcome(expect = FORBIDDEN, desc = "Both did, or neither")
  @State
  public static class YieldAgainstRetake {
    private final Locked locked = new Locked();

    @Actor
    public void goroutine() {
      try {
        locked.yieldP();
      } catch (AssertionError listedTwice) {
        locked.neverQueued = true;
      }
    }

    @Actor
    public void sysmon(LL_Result result) {
      locked.meeting.meet();
      try {
        locked.rig.engine.handoff.retake(
            locked.first, locked.m, M.Loss.BLOCKED, locked.first.progress());
        result.r1 = locked.dequeue();
      } catch (AssertionError listedTwice) {
        locked.dequeue();
        result.r1 = "listed twice";
      }
    }

    @Arbiter
    public void check(LL_Result result) {
      Idle idle = locked.rig.engine.idle;
      result.r2 = idle.procs() + idle.spinners();
    }
  }
}
