package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.monitor.Resize;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.IIZ_Result;
import org.openjdk.jcstress.infra.results.II_Result;

/** Going from two Ps to one leaves every goroutine where the remaining P can reach it. */
public class ResizeStress {
  @JCStressTest
  @Outcome(id = "[012], 0", expect = ACCEPTABLE, desc = "The thief got that many")
  @Outcome(expect = FORBIDDEN, desc = "A goroutine was stranded or taken twice")
  @State
  public static class VictimRetires {
    private final Rig rig = new Rig(2);
    private final Resize resize = new Resize(rig.engine);
    private final RunQueue thief = rig.spinning(0).p.queue;
    private final RunQueue victim = rig.running(1).p.queue;
    private G stolen;

    public VictimRetires() {
      rig.tally.fill(victim, 3);
      victim.addNext(rig.tally.newG());
    }

    @Actor
    public void resize() {
      resize.set(1);
    }

    @Actor
    public void thief() {
      // The resize has a long way to go; this meets it at the queue, unless it never comes.
      for (int i = 0; i < 1_000 && victim.hasNext(); i++) {
        Thread.onSpinWait();
      }
      stolen = thief.stealHalf(victim);
    }

    @Arbiter
    public void check(II_Result result) {
      result.r1 = rig.tally.took(stolen) + thief.size();
      result.r2 = rig.faults();
    }
  }

  @JCStressTest
  @Outcome(id = "[01], 0, true", expect = ACCEPTABLE, desc = "The thief runs that many")
  @Outcome(expect = FORBIDDEN, desc = "A goroutine was stranded, or the retired P is still held")
  @State
  public static class ThiefRetires {
    private final Rig rig = new Rig(2);
    private final Resize resize = new Resize(rig.engine);
    private final M thief = rig.running(1);
    private G stolen;

    public ThiefRetires() {
      rig.tally.fill(rig.running(0).p.queue, 8);
    }

    @Actor
    public void resize() {
      resize.set(1);
    }

    @Actor
    public void thief() {
      if (thief.reenter()) {
        stolen = thief.p.steal.fromOthers();
        thief.guard.leave();
      }
    }

    @Arbiter
    public void check(IIZ_Result result) {
      result.r1 = rig.tally.took(stolen);
      result.r2 = rig.faults();
      result.r3 = thief.guard.isLost();
    }
  }
}
