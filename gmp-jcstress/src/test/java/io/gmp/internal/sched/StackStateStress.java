package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A stack that is woken is queued once: by the waker, or by the M that it was unmounting from. */
public class StackStateStress {
  @JCStressTest
  @Outcome(id = "true, false, false", expect = ACCEPTABLE, desc = "The M queues it")
  @Outcome(id = "false, true, false", expect = ACCEPTABLE, desc = "The waker queues it")
  @Outcome(expect = FORBIDDEN, desc = "Queued twice or never, or both queued and parked")
  @State
  public static class WakeAgainstPark {
    private final StackState word = new StackState();

    public WakeAgainstPark() {
      word.schedule();
    }

    @Actor
    public void machine(ZZZ_Result result) {
      result.r1 = !word.tryPark();
    }

    @Actor
    public void waker(ZZZ_Result result) {
      result.r2 = word.wake();
    }

    @Arbiter
    public void check(ZZZ_Result result) {
      result.r3 = word.isParked();
    }
  }

  /** The JDK repeats a wake-up after it has taken a stack trace. */
  @JCStressTest
  @Outcome(
      id = {"true, false", "false, true"},
      expect = ACCEPTABLE,
      desc = "One queues it")
  @Outcome(expect = FORBIDDEN, desc = "Queued twice or never")
  @State
  public static class WakeAgainstDuplicate {
    private final StackState word = new StackState();

    public WakeAgainstDuplicate() {
      word.schedule();
      word.tryPark();
    }

    @Actor
    public void waker(ZZ_Result result) {
      result.r1 = word.wake();
    }

    @Actor
    public void duplicate(ZZ_Result result) {
      result.r2 = word.wake();
    }
  }
}
