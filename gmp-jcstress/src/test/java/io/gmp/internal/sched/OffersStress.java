package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.IZ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** An offer never waits beside an idle P, and goes to its owner or to one taker. */
public class OffersStress {
  static final class Nothing extends Offers.Offer {
    @Override
    protected void execute() {}

    @Override
    protected void failed(Throwable failure) {}

    @Override
    protected void taken() {}
  }

  @JCStressTest
  @Outcome(id = "1, true", expect = ACCEPTABLE, desc = "The M was given the P again")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost, or made twice")
  @State
  public static class SpinnerAgainstOffer {
    private final Rig rig = new Rig(2);
    private final M owner = rig.running(0);
    private final M spinner = rig.spinning(1);
    private final Nothing offer = new Nothing();

    @Actor
    public void spinner() {
      rig.engine.idle.goIdle(spinner);
    }

    @Actor
    public void owner() {
      rig.engine.offers.offerOn(owner, offer);
    }

    @Arbiter
    public void check(IZ_Result result) {
      result.r1 = rig.engine.idle.spinners();
      result.r2 = spinner.nextP != null;
    }
  }

  @JCStressTest
  @Outcome(
      id = {"true, false", "false, true"},
      expect = ACCEPTABLE,
      desc = "One has it")
  @Outcome(expect = FORBIDDEN, desc = "The piece would run twice, or never")
  @State
  public static class TakeAgainstWithdraw {
    private final Rig rig = new Rig(2);
    private final M owner = rig.running(0);
    private final P taker = rig.spinning(1).p;
    private final Nothing offer = new Nothing();

    public TakeAgainstWithdraw() {
      rig.engine.offers.offerOn(owner, offer);
    }

    @Actor
    public void taker(ZZ_Result result) {
      result.r1 = rig.engine.offers.poll(taker) != null;
    }

    @Actor
    public void owner(ZZ_Result result) {
      for (long end = Clock.realNow() + Offers.GRACE_NANOS; Clock.realNow() < end; ) {
        Thread.onSpinWait(); // As long as the taker waits.
      }
      result.r2 = offer.withdraw();
    }
  }
}
