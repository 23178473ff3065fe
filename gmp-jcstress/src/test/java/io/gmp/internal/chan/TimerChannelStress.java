package io.gmp.internal.chan;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.stress.Meeting;
import io.gmp.stress.Patience;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;
import org.openjdk.jcstress.infra.results.L_Result;

/** A timer's tick is received or called off, never both, and a receiver hears of a new time. */
public class TimerChannelStress {
  @JCStressTest
  @Outcome(id = "tick, false, empty", expect = ACCEPTABLE, desc = "Fired first")
  @Outcome(id = "empty, true, empty", expect = ACCEPTABLE, desc = "Stopped first")
  @Outcome(expect = FORBIDDEN, desc = "Both or neither, or a stale tick")
  @State
  public static class StopAgainstTick {
    private final TimerChannel timer = new TimerChannel();

    public StopAgainstTick() {
      timer.arm(0);
    }

    @Actor
    public void receiver(LLL_Result result) {
      result.r1 = Patience.describe(timer.tryReceive());
    }

    @Actor
    public void stopper(LLL_Result result) {
      result.r2 = timer.disarm();
    }

    @Arbiter
    public void check(LLL_Result result) {
      result.r3 = Patience.describe(timer.tryReceive());
    }
  }

  /** The alarm is a real one, which the default scheduler fires. */
  @JCStressTest
  @Outcome(id = "tick", expect = ACCEPTABLE, desc = "One of the two set the alarm")
  @Outcome(expect = FORBIDDEN, desc = "The receiver was never woken")
  @State
  public static class ResetAgainstWait {
    private final Meeting meeting = new Meeting();
    private final TimerChannel timer = new TimerChannel();

    @Actor
    public void receiver(L_Result result) {
      meeting.meet();
      result.r1 = Patience.await(timer::receive);
    }

    @Actor
    public void resetter() {
      meeting.meet();
      timer.arm(0);
    }
  }
}
