package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.monitor.Resize;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** A lane that has work and room is listed, an idle P hears of it, and the cap's count is exact. */
public class LaneStress {
  private static LaneState lane(Rig rig, int cap) {
    return rig.engine.lanes.add(new LaneState.Settings("lane", 100, false, cap), lane -> lane);
  }

  private static <T extends G> T in(LaneState lane, T g) {
    g.joinLane(lane.plain);
    return g;
  }

  private static M serving(LaneState lane, M m) {
    m.lanes.chooser.tryServe(m.p, lane);
    return m;
  }

  /** The actors' paths differ in length, so the quicker one starts a little later each time. */
  static void dawdle() {
    for (int i = ThreadLocalRandom.current().nextInt(12); i > 0; i--) {
      Thread.onSpinWait();
    }
  }

  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Listed from the addition on")
  @Outcome(id = "false, true", expect = FORBIDDEN, desc = "An M could have missed it and gone idle")
  @Outcome(expect = FORBIDDEN, desc = "Nobody will find the goroutine")
  @State
  public static class AddAgainstUnlisting {
    private final Rig rig = new Rig(1);
    private final P p = rig.scheduling(0).p;
    private final LaneChooser chooser = rig.engine.lanes.chooser;
    private final LaneState lane = lane(rig, LaneState.UNCAPPED);
    private final G g = in(lane, new Tally.Idler());

    public AddAgainstUnlisting() {
      lane.queue.addWoken(g);
      lane.queue.pollWoken(); // The lane stays listed.
    }

    @Actor
    public void unlister() {
      chooser.nextTurn(p);
    }

    @Actor
    public void producer(ZZ_Result result) {
      dawdle();
      lane.queue.addWoken(g);
      result.r1 = chooser.hasWork();
    }

    @Arbiter
    public void check(ZZ_Result result) {
      result.r2 = chooser.hasWork();
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "One of the two listed the lane")
  @Outcome(expect = FORBIDDEN, desc = "Nobody will find the goroutine")
  @State
  public static class AddAgainstRoom {
    private final Rig rig = new Rig(1);
    private final LaneState lane = lane(rig, 1);
    private final P p = serving(lane, rig.scheduling(0)).p;
    private final G g = in(lane, new Tally.Idler());

    @Actor
    public void leaver() {
      p.leaveLane();
    }

    @Actor
    public void producer() {
      dawdle();
      rig.engine.ready.global(g);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = rig.engine.lanes.chooser.hasWork();
    }
  }

  /** Goroutines are in no list while a P moves them from an inbox to the main one. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The lane is listed")
  @Outcome(expect = FORBIDDEN, desc = "No other P will find the second goroutine")
  @State
  public static class BatchAgainstUnlisting {
    private final Rig rig = new Rig(2);
    private final LaneState lane = lane(rig, LaneState.UNCAPPED);
    private final P mover = serving(lane, rig.scheduling(0)).p;
    private final P other = rig.scheduling(1).p;

    public BatchAgainstUnlisting() {
      rig.engine.ready.global(in(lane, new Tally.Idler()));
      rig.engine.ready.global(in(lane, new Tally.Idler()));
    }

    @Actor
    public void mover() {
      rig.engine.findRunnable.pollGlobal(mover, 1);
    }

    @Actor
    public void unlister() {
      for (int i = 0; i < 4; i++) {
        rig.engine.lanes.chooser.chargeLostTurn(other.lane);
      }
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = rig.engine.lanes.chooser.hasWork();
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The M was given the P again")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost")
  @State
  public static class SpinnerAgainstAdd {
    private final Rig rig = new Rig(1);
    private final M spinner = rig.spinning(0);
    private final G g = in(lane(rig, 1), new Tally.Idler());

    @Actor
    public void spinner() {
      rig.engine.idle.goIdle(spinner);
    }

    @Actor
    public void producer() {
      rig.engine.ready.global(g);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = spinner.nextP != null;
    }
  }

  /** A goroutine waits behind an overrun, which ends. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The M was given the P again")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost")
  @State
  public static class SpinnerAgainstRoom {
    private final Rig rig = new Rig(2);
    private final LaneState lane = lane(rig, 1);
    private final M overrun = serving(lane, rig.running(0));
    private final M spinner = rig.spinning(1);

    public SpinnerAgainstRoom() {
      overrun.p.retakeFrom(overrun);
      overrun.p.leaveLane();
      rig.engine.ready.global(in(lane, new Tally.Idler()));
    }

    @Actor
    public void spinner() {
      rig.engine.idle.goIdle(spinner);
    }

    @Actor
    public void overrun() {
      overrun.clearLoss();
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = spinner.nextP != null;
    }
  }

  /** At the cap, filling runnext wakes nobody. The lane's other P leaves it meanwhile. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The M was given the P again")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost")
  @State
  public static class RunnextAgainstRoom {
    private final Rig rig = new Rig(2);
    private final LaneState lane = lane(rig, 2);
    private final M waker = serving(lane, rig.running(0));
    private final M leaver = serving(lane, rig.scheduling(1));
    private final G g = in(lane, new Tally.Idler());

    @Actor
    public void leaver() {
      leaver.p.leaveLane();
      rig.engine.idle.goIdle(leaver);
    }

    @Actor
    public void waker() {
      dawdle();
      rig.engine.ready.wokenOn(waker, g);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = leaver.nextP != null;
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "An idle P would find the offer")
  @Outcome(expect = FORBIDDEN, desc = "Its shelf is not linked")
  @State
  public static class OfferAgainstUnlinking {
    private final Rig rig = new Rig(1);
    private final Offers offers = rig.engine.offers;
    private final M owner = rig.running(0);
    private final Offers.Offer offer = in(lane(rig, 1), new OffersStress.Nothing());

    public OfferAgainstUnlinking() {
      offers.offerOn(owner, offer);
      offer.withdraw(); // The shelf stays linked.
    }

    @Actor
    public void searcher() {
      dawdle();
      offers.isEmpty();
    }

    @Actor
    public void owner() {
      offers.offerOn(owner, offer);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = !offers.isEmpty();
    }
  }

  @JCStressTest
  @Outcome(
      id = {"true, false", "false, true"},
      expect = ACCEPTABLE,
      desc = "One serves it")
  @Outcome(expect = FORBIDDEN, desc = "The cap was passed, or not used")
  @State
  public static class TwoPsAgainstCap {
    private final Rig rig = new Rig(2);
    private final LaneState lane = lane(rig, 1);
    private final P first = rig.scheduling(0).p;
    private final P second = rig.scheduling(1).p;

    @Actor
    public void first(ZZ_Result result) {
      result.r1 = rig.engine.lanes.chooser.tryServe(first, lane);
    }

    @Actor
    public void second(ZZ_Result result) {
      result.r2 = rig.engine.lanes.chooser.tryServe(second, lane);
    }
  }

  @JCStressTest
  @Outcome(id = "false", expect = ACCEPTABLE, desc = "The goroutine counted all along")
  @Outcome(expect = FORBIDDEN, desc = "The cap was passed")
  @State
  public static class ResizeAgainstCap {
    private final Rig rig = new Rig(2);
    private final Resize resize = new Resize(rig.engine);
    private final LaneState lane = lane(rig, 1);
    private final P remaining = rig.scheduling(0).p;
    private final P retiring = serving(lane, rig.running(1)).p;

    @Actor
    public void resize() {
      resize.set(1);
    }

    @Actor
    public void rival(Z_Result result) {
      for (int i = 0; i < 1_000 && retiring.lane == lane; i++) {
        Thread.onSpinWait();
      }
      result.r1 = rig.engine.lanes.chooser.tryServe(remaining, lane);
    }
  }

  /** The goroutine ends just as it is counted as an overrun. */
  @JCStressTest
  @Outcome(
      id = {"0, 0", "1, 1"},
      expect = ACCEPTABLE,
      desc = "It counts if it overruns")
  @Outcome(expect = FORBIDDEN, desc = "The lane has lost a place under its cap, or gained one")
  @State
  public static class RetakeAgainstEnd {
    private final Rig rig = new Rig(1);
    private final LaneState lane = lane(rig, 1);
    private final M m = serving(lane, rig.running(0));
    private final P p = m.p;

    @Actor
    public void taker() {
      p.retakeFrom(m);
      p.leaveLane();
    }

    @Actor
    public void goroutine() {
      for (int i = 0; i < 100 && !m.guard.isLost(); i++) {
        Thread.onSpinWait();
      }
      dawdle();
      m.clearLoss();
    }

    @Arbiter
    public void check(II_Result result) {
      result.r1 = m.loss() == M.Loss.OVERRUN ? 1 : 0;
      result.r2 = lane.computing;
    }
  }
}
