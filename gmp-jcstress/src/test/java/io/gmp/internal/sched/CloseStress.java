package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.ZZI_Result;

/** The engine does not end while a goroutine that it accepted is live. */
public class CloseStress {
  private static boolean closeAndCount(Rig rig) {
    rig.engine.goroutines.close();
    return rig.engine.goroutines.live() == 0;
  }

  @JCStressTest
  @Outcome(id = "true, false, 1", expect = ACCEPTABLE, desc = "Accepted, and waited for")
  @Outcome(id = "false, .*, 0", expect = ACCEPTABLE, desc = "Refused")
  @Outcome(expect = FORBIDDEN, desc = "The engine ended with a goroutine, or miscounts")
  @State
  public static class AgainstSubmit {
    private final Rig rig = new Rig(1);
    private final G g = rig.tally.newG();

    @Actor
    public void spawner(ZZI_Result result) {
      result.r1 = rig.engine.spawner.trySpawn(g);
    }

    @Actor
    public void closer(ZZI_Result result) {
      result.r2 = closeAndCount(rig);
    }

    @Arbiter
    public void check(ZZI_Result result) {
      result.r3 = (int) rig.engine.goroutines.live();
    }
  }

  /** A timer spawns on a P, with no parent to keep the engine running. */
  @JCStressTest
  @Outcome(id = "true, false, 1", expect = ACCEPTABLE, desc = "Accepted, and waited for")
  @Outcome(id = "false, .*, 0", expect = ACCEPTABLE, desc = "Refused")
  @Outcome(expect = FORBIDDEN, desc = "The engine ended with a goroutine, or miscounts")
  @State
  public static class AgainstTimerSpawn {
    private final Rig rig = new Rig(1);
    private final M m = rig.scheduling(0);
    private final G g = rig.tally.newG();

    @Actor
    public void spawner(ZZI_Result result) {
      result.r1 = rig.engine.spawner.trySpawnOn(m, g);
    }

    @Actor
    public void closer(ZZI_Result result) {
      result.r2 = closeAndCount(rig);
    }

    @Arbiter
    public void check(ZZI_Result result) {
      result.r3 = (int) rig.engine.goroutines.live();
    }
  }

  @JCStressTest
  @Outcome(id = "[12]", expect = ACCEPTABLE, desc = "Parent, child or both")
  @Outcome(expect = FORBIDDEN, desc = "The count missed both, which would end the engine")
  @State
  public static class CountAgainstRelay {
    private final Rig rig = new Rig(2);
    private final GoroutineCount.Shard first = rig.engine.procs.inUse()[0].counts;
    private final GoroutineCount.Shard second = rig.engine.procs.inUse()[1].counts;
    private final G child = rig.tally.newG();

    public CountAgainstRelay() {
      rig.engine.goroutines.admit(rig.tally.newG(), first);
    }

    @Actor
    public void parent() {
      rig.engine.goroutines.admit(child, first);
      second.countFinish();
    }

    @Actor
    public void sysmon(I_Result result) {
      result.r1 = (int) rig.engine.goroutines.live();
    }
  }
}
