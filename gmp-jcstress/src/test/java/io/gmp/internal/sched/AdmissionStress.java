package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.lane.Admission;
import io.gmp.internal.lane.SpawnPlace;
import java.util.concurrent.RejectedExecutionException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** An entry's wait ends once, one way or the other, and no place or count is lost by it. */
public class AdmissionStress {
  /** A lane with one place, which {@link #holder} has. No goroutine ever runs. */
  private static final class FullLane {
    private static final long MAX_WAIT_NANOS = NEVER / 2;

    final Engine engine;
    final LaneState lane;
    final G holder;
    final G entrant;
    private volatile RuntimeException thrown;

    FullLane() {
      Rig rig = new Rig(1);
      rig.running(0);
      engine = rig.engine;
      Admission.Limits limits = new Admission.Limits(1, Admission.UNLIMITED, MAX_WAIT_NANOS);
      lane =
          engine.lanes.add(
              new LaneState.Settings("lane", 100, false, LaneState.UNCAPPED),
              state -> new Admission(state, limits));
      holder = newEntry();
      entrant = newEntry();
      engine.spawner.trySpawn(holder);
      new Tally().drain(lane.queue);
    }

    private G newEntry() {
      G g = new Tally.Idler();
      SpawnPlace.prepare(engine, Admission.of(lane), g, true);
      return g;
    }

    FullLane withEntrantWaiting() {
      enter();
      return this;
    }

    /** Returns whether the entry was accepted. */
    boolean enter() {
      try {
        return engine.spawner.trySpawn(entrant);
      } catch (RejectedExecutionException e) {
        return false;
      }
    }

    void release() {
      attempt(() -> holder.membership().endAll());
    }

    void cancel() {
      attempt(entrant::cancel);
    }

    void timeOut() {
      attempt(() -> engine.procs.inUse()[0].timers.fireDue(NEVER - 1, 1));
    }

    private void attempt(Runnable step) {
      try {
        step.run();
      } catch (RuntimeException e) {
        thrown = e;
      }
    }

    /** After the race, and the release. Says what became of the entrant, or what is wrong. */
    String verdict() {
      int admitted = lane.queue.size();
      int refused = engine.global.size();
      if (thrown != null || admitted + refused != 1) {
        return thrown != null ? "threw" : "queued " + (admitted + refused) + " times";
      }
      if (admitted == 1) {
        entrant.membership().endAll();
      }
      G first = newEntry();
      G second = newEntry();
      engine.spawner.trySpawn(first);
      engine.spawner.trySpawn(second);
      if (first.awaitsAdmission() || !second.awaitsAdmission()) {
        return "not one place";
      }
      first.membership().endAll();
      second.membership().endAll();
      lane.close();
      return !lane.hasEnded() ? "miscounted" : admitted == 1 ? "admitted" : "refused";
    }
  }

  @JCStressTest
  @Outcome(id = "admitted|refused", expect = ACCEPTABLE, desc = "Whichever came first")
  @Outcome(expect = FORBIDDEN, desc = "Both acted, or neither")
  @State
  public static class ReleaseAgainstCancel {
    private final FullLane full = new FullLane().withEntrantWaiting();

    @Actor
    public void holder() {
      full.release();
    }

    @Actor
    public void canceller() {
      full.cancel();
    }

    @Arbiter
    public void check(L_Result result) {
      result.r1 = full.verdict();
    }
  }

  @JCStressTest
  @Outcome(id = "admitted|refused", expect = ACCEPTABLE, desc = "Whichever came first")
  @Outcome(expect = FORBIDDEN, desc = "Both acted, or neither")
  @State
  public static class ReleaseAgainstTimeout {
    private final FullLane full = new FullLane().withEntrantWaiting();

    @Actor
    public void holder() {
      full.release();
    }

    @Actor
    public void timer() {
      full.timeOut();
    }

    @Arbiter
    public void check(L_Result result) {
      result.r1 = full.verdict();
    }
  }

  @JCStressTest
  @Outcome(id = "admitted", expect = ACCEPTABLE, desc = "It found the place, or was given it")
  @Outcome(expect = FORBIDDEN, desc = "It waits beside a free place")
  @State
  public static class EnterAgainstRelease {
    private final FullLane full = new FullLane();

    @Actor
    public void entrant() {
      full.enter();
    }

    @Actor
    public void holder() {
      LaneStress.dawdle();
      full.release();
    }

    @Arbiter
    public void check(L_Result result) {
      result.r1 = full.verdict();
    }
  }

  /** An executor's task can be cancelled before its spawn has returned. */
  @JCStressTest
  @Outcome(id = "refused", expect = ACCEPTABLE, desc = "One of the two ended the wait")
  @Outcome(expect = FORBIDDEN, desc = "It went on waiting")
  @State
  public static class EnterAgainstCancel {
    private final FullLane full = new FullLane();

    @Actor
    public void entrant() {
      full.enter();
    }

    @Actor
    public void canceller() {
      LaneStress.dawdle();
      full.cancel();
    }

    @Arbiter
    public void check(L_Result result) {
      full.release();
      result.r1 = full.verdict();
    }
  }

  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "Accepted, and the name is in use")
  @Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "Refused")
  @Outcome(expect = FORBIDDEN, desc = "The name was freed with an entry in the lane")
  @State
  public static class EnterAgainstLaneClose {
    private final FullLane full = new FullLane();

    public EnterAgainstLaneClose() {
      full.release();
    }

    @Actor
    public void entrant(ZZ_Result result) {
      LaneStress.dawdle();
      result.r1 = full.enter();
    }

    @Actor
    public void closer(ZZ_Result result) {
      full.lane.close();
      result.r2 = full.lane.hasEnded();
    }
  }

  /** The holder is the last goroutine, and finishes just after the close. */
  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "Accepted, and waited for")
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "Refused")
  @Outcome(expect = FORBIDDEN, desc = "The engine ended with an entry, or would never end")
  @State
  public static class EnterAgainstSchedulerClose {
    private final FullLane full = new FullLane();

    @Actor
    public void entrant(ZZ_Result result) {
      result.r1 = full.enter();
    }

    @Actor
    public void closer(ZZ_Result result) {
      LaneStress.dawdle();
      GoroutineCount goroutines = full.engine.goroutines;
      goroutines.close();
      goroutines.countFinishesWithoutP(1);
      full.release();
      result.r2 = goroutines.live() == 0;
    }
  }
}
