package io.gmp;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Mortal;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** An executor terminates once it is shut down and its last task has finished, and no sooner. */
public class RosterStress {
  private static final class Job extends Mortal implements Roster.Member {
    private final Roster roster;
    private G[] page;
    private int index;

    Job(Roster roster) {
      this.roster = roster;
    }

    @Override
    public void seat(G[] page, int index) {
      this.page = page;
      this.index = index;
    }

    @Override
    public void leave() {
      roster.leave(page, index);
    }

    @Override
    protected void finished() {
      leave();
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "One of them saw the end")
  @Outcome(expect = FORBIDDEN, desc = "awaitTermination would wait for ever")
  @State
  public static class FinishAgainstClose {
    private final Roster roster = new Roster(1);
    private final Job job = new Job(roster);

    public FinishAgainstClose() {
      roster.add(job);
    }

    @Actor
    public void finisher() {
      job.die();
    }

    @Actor
    public void closer() {
      roster.close();
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = roster.ended.isOpen();
    }
  }

  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "Accepted, and waited for")
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "Refused")
  @Outcome(expect = FORBIDDEN, desc = "Terminated with a live task, or not without one")
  @State
  public static class SubmitAgainstClose {
    private final Roster roster = new Roster(1);
    private final Job job = new Job(roster);

    @Actor
    public void submitter(ZZ_Result result) {
      result.r1 = roster.add(job);
    }

    @Actor
    public void closer(ZZ_Result result) {
      roster.close();
      result.r2 = roster.ended.isOpen();
    }
  }
}
