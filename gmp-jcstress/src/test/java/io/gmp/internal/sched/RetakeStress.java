package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLLL_Result;
import org.openjdk.jcstress.infra.results.ZZI_Result;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

/** A P has one owner at a time, whatever its M is doing when somebody retakes it. */
public class RetakeStress {
  @JCStressTest
  @Outcome(id = "false, true, 1", expect = ACCEPTABLE, desc = "Retaken before the M entered")
  @Outcome(id = "true, false, 1", expect = ACCEPTABLE, desc = "The M was inside")
  @Outcome(id = "true, true, 2", expect = ACCEPTABLE, desc = "Retaken, with the M's writes")
  @Outcome(expect = FORBIDDEN, desc = "Two owners at once, or none")
  @State
  public static class AgainstGuard {
    private static final int PROC = 7;

    private final Guard guard = new Guard();
    private int owners;

    public AgainstGuard() {
      guard.acquire(PROC);
      guard.leave();
    }

    @Actor
    public void machine(ZZI_Result result) {
      int token = guard.enter();
      if (token != Guard.LOST) {
        int seen = owners;
        guard.exit(guard.enter()); // Leaving a nested entry must not let the retaker in.
        owners = seen + 1;
        guard.exit(token);
        result.r1 = true;
      }
    }

    @Actor
    public void sysmon(ZZI_Result result) {
      if (guard.retake(PROC, null)) {
        owners++;
        result.r2 = true;
      }
    }

    @Arbiter
    public void check(ZZI_Result result) {
      result.r3 = guard.isLost() == result.r2 ? owners : -1;
    }
  }

  /** The only P, with its runnext full, whose goroutine is about to make {@link #g} runnable. */
  private static final class BusyP {
    final Rig rig = new Rig(1);
    final M m = rig.running(0);
    final P p = m.p;
    final G g = rig.tally.newG();

    BusyP() {
      p.queue.addNext(rig.tally.newG());
    }

    /** Empties the P, so that anything in it afterwards was put there by its former owner. */
    boolean retake() {
      boolean retaken = p.retakeFrom(m);
      if (retaken) {
        rig.engine.handoff.makeIdle(p);
      }
      return retaken;
    }

    void report(LLLL_Result result) {
      result.r2 = rig.engine.idle.spinners();
      result.r3 = rig.tally.drain(p.queue);
      result.r4 = rig.faults();
    }
  }

  @JCStressTest
  @Outcome(id = "true, 1, 0, 0", expect = ACCEPTABLE, desc = "Retaken, and an M was sent for")
  @Outcome(id = "false, 0, 2, 0", expect = ACCEPTABLE, desc = "The M was inside, and kept its P")
  @Outcome(expect = FORBIDDEN, desc = "The M used a P that it had lost, or work was lost")
  @State
  public static class AgainstSpawn {
    private final BusyP busy = new BusyP();

    @Actor
    public void goroutine() {
      busy.rig.engine.spawner.trySpawnOn(busy.m, busy.g);
    }

    @Actor
    public void sysmon(LLLL_Result result) {
      result.r1 = busy.retake();
    }

    @Arbiter
    public void check(LLLL_Result result) {
      busy.report(result);
    }
  }

  @JCStressTest
  @Outcome(id = "true, 1, 0, 0", expect = ACCEPTABLE, desc = "Retaken, and an M was sent for")
  @Outcome(id = "false, 0, 2, 0", expect = ACCEPTABLE, desc = "The M was inside, and kept its P")
  @Outcome(expect = FORBIDDEN, desc = "The M used a P that it had lost, or work was lost")
  @State
  public static class AgainstWakeUp {
    private final BusyP busy = new BusyP();

    @Actor
    public void goroutine() {
      busy.rig.engine.ready.wokenOn(busy.m, busy.g);
    }

    @Actor
    public void sysmon(LLLL_Result result) {
      result.r1 = busy.retake();
    }

    @Arbiter
    public void check(LLLL_Result result) {
      busy.report(result);
    }
  }

  @JCStressTest
  @Outcome(id = "false, true, true, 0", expect = ACCEPTABLE, desc = "Back before the retake")
  @Outcome(id = "true, true, true, 0", expect = ACCEPTABLE, desc = "Took the P from the idle list")
  @Outcome(id = "true, false, false, 1", expect = ACCEPTABLE, desc = "Back before the P was idle")
  @Outcome(expect = FORBIDDEN, desc = "The P has two owners, or none that sysmon can find")
  @State
  public static class AgainstReturn {
    private final Rig rig = new Rig(1);
    private final M m = rig.running(0);
    private final P p = m.p;

    @Actor
    public void sysmon(LLLL_Result result) {
      boolean retaken = p.retakeFrom(m);
      result.r1 = retaken;
      if (retaken) {
        rig.engine.handoff.handOff(p);
      }
    }

    @Actor
    public void machine(LLLL_Result result) {
      result.r2 = m.reenter();
    }

    @Arbiter
    public void check(LLLL_Result result) {
      result.r3 = m.equals(p.m);
      result.r4 = rig.engine.idle.procs();
    }
  }

  /** An M comes back for its former P just as the new holder's own call returns. */
  @JCStressTest
  @Outcome(id = "true, false, true", expect = ACCEPTABLE, desc = "The former holder has it")
  @Outcome(id = "false, true, false", expect = ACCEPTABLE, desc = "The new holder kept it")
  @Outcome(expect = FORBIDDEN, desc = "The P has two owners, or none")
  @State
  public static class ReturnAgainstReturn {
    private final Rig rig = new Rig(1);
    private final M former = rig.running(0);
    private final M holder;

    public ReturnAgainstReturn() {
      rig.engine.handoff.giveUpP(former);
      holder = rig.running(0);
      holder.stack = rig.stackFor(rig.tally.newG());
      holder.stack.inSyscall = true;
    }

    @Actor
    public void former(ZZZ_Result result) {
      result.r1 = former.reenter();
    }

    @Actor
    public void holder(ZZZ_Result result) {
      result.r2 = holder.reenter();
    }

    @Arbiter
    public void check(ZZZ_Result result) {
      result.r3 = former.equals(rig.engine.procs.inUse()[0].m);
    }
  }
}
