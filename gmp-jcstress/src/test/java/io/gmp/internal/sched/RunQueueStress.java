package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * Each goroutine leaves a ring or runnext exactly once. The last number counts those that don't.
 */
public class RunQueueStress {
  @JCStressTest
  @Outcome(id = "[012], 0", expect = ACCEPTABLE, desc = "The thief got that many")
  @Outcome(expect = FORBIDDEN, desc = "A goroutine was lost or taken twice")
  @State
  public static class GetAgainstSteal {
    private final Rings rings = new Rings(3);
    private final G[] got = new G[3];
    private G stolen;

    @Actor
    public void owner() {
      for (int i = 0; i < got.length; i++) {
        got[i] = rings.owner.poll();
      }
    }

    @Actor
    public void thief() {
      stolen = rings.stealInto(rings.thief);
    }

    @Arbiter
    public void count(II_Result result) {
      rings.tally.took(got);
      result.r1 = rings.tally.took(stolen) + rings.thief.size();
      result.r2 = rings.faults();
    }
  }

  @JCStressTest
  @Outcome(id = "[012], 0", expect = ACCEPTABLE, desc = "The thief got that many")
  @Outcome(expect = FORBIDDEN, desc = "A goroutine was lost or taken twice")
  @State
  public static class PutAgainstSteal {
    private final Rings rings = new Rings(0);
    private G stolen;

    @Actor
    public void owner() {
      rings.tally.fill(rings.owner, 3);
    }

    @Actor
    public void thief() {
      stolen = rings.stealInto(rings.thief);
    }

    @Arbiter
    public void count(II_Result result) {
      result.r1 = rings.tally.took(stolen) + rings.thief.size();
      result.r2 = rings.faults();
    }
  }

  /** The ring is full, so the owner either spills half or reuses the slots that the thief frees. */
  @JCStressTest
  @Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "The thief made room")
  @Outcome(id = "3, 0", expect = ACCEPTABLE, desc = "Half the ring and one more overflowed")
  @Outcome(expect = FORBIDDEN, desc = "A goroutine was lost or taken twice")
  @State
  public static class OverflowAgainstSteal {
    private final Rings rings = new Rings(Rings.CAPACITY);
    private final G first = rings.tally.newG();
    private final G second = rings.tally.newG();
    private G stolen;

    @Actor
    public void owner() {
      rings.owner.add(first);
      rings.owner.add(second);
    }

    @Actor
    public void thief() {
      stolen = rings.stealInto(rings.thief);
    }

    @Arbiter
    public void count(II_Result result) {
      rings.tally.took(stolen);
      result.r1 = rings.global.size();
      result.r2 = rings.faults();
    }
  }

  @JCStressTest
  @Outcome(id = "[01], 0", expect = ACCEPTABLE, desc = "The thief got that many")
  @Outcome(expect = FORBIDDEN, desc = "A goroutine was lost or taken twice")
  @State
  public static class RunnextAgainstThief {
    private final Rings rings = new Rings(0);
    private final G woken = rings.tally.newG();
    private G got;
    private G stolen;

    public RunnextAgainstThief() {
      rings.owner.addNext(rings.tally.newG());
    }

    @Actor
    public void owner() {
      rings.owner.addNext(woken);
      got = rings.owner.pollNext();
    }

    @Actor
    public void thief() {
      stolen = rings.owner.pollNext();
    }

    @Arbiter
    public void count(II_Result result) {
      rings.tally.took(got);
      result.r1 = rings.tally.took(stolen);
      result.r2 = rings.faults();
    }
  }
}
