package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.stress.Meeting;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.ZI_Result;

/**
 * Fires the alarm of a real virtual thread in a timed JDK park. One stack serves every sample, and
 * the actors meet before and after each.
 */
public class JdkTimeoutStress {
  private static final Rig RIG = new Rig(1);
  private static final RunQueue RING = RIG.running(0).p.queue;
  private static final Sleeper SLEEPER = new Sleeper();
  private static final Stack STACK = Stack.startIdle(RIG.engine);

  private JdkTimeoutStress() {}

  private static final class Sleeper extends G {
    final AtomicInteger asked = new AtomicInteger();
    int answered;

    @Override
    protected void execute() {
      while (true) {
        Thread.interrupted();
        answered = asked.get();
        LockSupport.parkNanos(TimeUnit.DAYS.toNanos(1));
      }
    }

    @Override
    protected void failed(Throwable failure) {}
  }

  /** Runs the stack as an M does, and returns whether the M must queue it. */
  private static boolean run() {
    STACK.resume(SLEEPER);
    return !STACK.staysParked();
  }

  private static void runUntilParked() {
    while (run()) {}
  }

  private static int dequeue() {
    return RIG.engine.global.poll(RING, 1, 1) != null ? 1 : 0;
  }

  /** Another P fires the alarm while the thread is still unmounting. */
  @JCStressTest
  @Outcome(id = "true, 0", expect = ACCEPTABLE, desc = "It never parked")
  @Outcome(id = "true, 1", expect = ACCEPTABLE, desc = "It parked, and was queued once")
  @Outcome(expect = FORBIDDEN, desc = "The timeout was lost, or the stack queued twice")
  @State
  public static class AgainstUnmount {
    private final Meeting meeting = new Meeting();

    @Actor
    public void machine(ZI_Result result) {
      STACK.unpark();
      dequeue();
      meeting.meet();
      boolean requeued = run();
      meeting.meet();
      result.r2 = (requeued ? 1 : 0) + dequeue();
      if (result.r2 > 0) {
        runUntilParked();
      }
      result.r1 = SLEEPER.answered == SLEEPER.asked.get();
    }

    @Actor
    public void timer() {
      meeting.meet();
      SLEEPER.asked.incrementAndGet();
      STACK.unparkAtDeadline();
      meeting.meet();
    }
  }

  /** The alarm fires as somebody interrupts the parked thread, which also unparks it. */
  @JCStressTest
  @Outcome(id = "1", expect = ACCEPTABLE, desc = "One of the two queued it")
  @Outcome(expect = FORBIDDEN, desc = "Neither did, or both")
  @State
  public static class AgainstInterrupt {
    private final Meeting meeting = new Meeting();

    @Actor
    public void timer(I_Result result) {
      runUntilParked();
      meeting.meet();
      STACK.unparkAtDeadline();
      meeting.meet();
      result.r1 = dequeue();
      if (result.r1 == 1 && !RIG.engine.global.isEmpty()) {
        result.r1++;
      }
    }

    @Actor
    public void interrupter() {
      meeting.meet();
      STACK.thread.interrupt();
      meeting.meet();
    }
  }
}
