package io.gmp.internal.timer;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.stress.Meeting;
import io.gmp.stress.Patience;
import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A timer's job reaches the helper just as that runs out of jobs and parks. */
@JCStressTest
@Outcome(id = "true", expect = ACCEPTABLE, desc = "The job ran")
@Outcome(expect = FORBIDDEN, desc = "The helper sleeps beside a job")
@State
public class TimerHelperStress {
  private final TimerHelper helper = new TimerHelper();
  private final Meeting meeting = new Meeting();
  private volatile boolean ran;

  /** The actor stands in for the helper's own thread. */
  @SuppressWarnings("unchecked")
  private static AtomicReference<Thread> threadOf(TimerHelper helper) {
    try {
      Field field = TimerHelper.class.getDeclaredField("thread");
      field.setAccessible(true);
      return (AtomicReference<Thread>) field.get(helper);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @Actor
  public void helper() {
    threadOf(helper).set(Thread.currentThread());
    LockSupport.parkNanos(1); // Uses up the permit that the last close may have left.
    meeting.meet();
    helper.run();
  }

  @Actor
  public void timer(L_Result result) {
    meeting.meet();
    helper.submit(() -> ran = true);
    result.r1 = Patience.spinUntil(() -> ran);
    helper.close();
  }
}
