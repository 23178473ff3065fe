package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.stress.Meeting;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;

/**
 * Wakes a real virtual thread while it parks, by the short cut that bypasses the JDK's permit. One
 * stack serves every sample, and the actors meet before and after each.
 */
@JCStressTest
@Outcome(id = "true, 0", expect = ACCEPTABLE, desc = "It never parked")
@Outcome(id = "true, 1", expect = ACCEPTABLE, desc = "It parked, and was queued once")
@Outcome(expect = FORBIDDEN, desc = "The wake-up was lost, or the stack queued twice")
@State
public class UnparkStress {
  private static final Rig RIG = new Rig(1);
  private static final RunQueue RING = RIG.running(0).p.queue;
  private static final Sleeper SLEEPER = new Sleeper();
  private static final Stack STACK = Stack.startIdle(RIG.engine);

  private final Meeting meeting = new Meeting();

  private static final class Sleeper extends G {
    final AtomicInteger asked = new AtomicInteger();
    int answered;

    @Override
    protected void execute() {
      while (true) {
        answered = asked.get();
        LockSupport.park();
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

  private static boolean dequeue() {
    return RIG.engine.global.poll(RING, 1, 1) != null;
  }

  @Actor
  public void machine(ZI_Result result) {
    STACK.unpark();
    dequeue();
    meeting.meet();
    boolean requeued = run();
    meeting.meet();
    result.r2 = (requeued ? 1 : 0) + (dequeue() ? 1 : 0);
    boolean runnable = result.r2 > 0;
    while (runnable) {
      runnable = run();
    }
    result.r1 = SLEEPER.answered == SLEEPER.asked.get();
  }

  @Actor
  public void waker() {
    meeting.meet();
    SLEEPER.asked.setRelease(SLEEPER.asked.getPlain() + 1);
    STACK.unpark();
    meeting.meet();
  }
}
