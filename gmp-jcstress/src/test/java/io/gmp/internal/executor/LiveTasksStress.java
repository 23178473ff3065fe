package io.gmp.internal.executor;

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
public class LiveTasksStress {
  private static final class Job extends Mortal implements LiveTasks.Member {
    private final LiveTasks tasks;
    private G[] page;
    private int index;

    Job(LiveTasks tasks) {
      this.tasks = tasks;
    }

    @Override
    public void setSlot(G[] page, int index) {
      this.page = page;
      this.index = index;
    }

    @Override
    public void leave() {
      tasks.leave(page, index);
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
    private final LiveTasks tasks = new LiveTasks(1);
    private final Job job = new Job(tasks);

    public FinishAgainstClose() {
      tasks.add(job);
    }

    @Actor
    public void finisher() {
      job.die();
    }

    @Actor
    public void closer() {
      tasks.close();
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = tasks.ended.isOpen();
    }
  }

  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "Accepted, and waited for")
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "Refused")
  @Outcome(expect = FORBIDDEN, desc = "Terminated with a live task, or not without one")
  @State
  public static class SubmitAgainstClose {
    private final LiveTasks tasks = new LiveTasks(1);
    private final Job job = new Job(tasks);

    @Actor
    public void submitter(ZZ_Result result) {
      result.r1 = tasks.add(job);
    }

    @Actor
    public void closer(ZZ_Result result) {
      tasks.close();
      result.r2 = tasks.ended.isOpen();
    }
  }
}
