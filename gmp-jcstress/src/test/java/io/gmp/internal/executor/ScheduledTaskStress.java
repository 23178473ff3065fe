package io.gmp.internal.executor;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.Access;
import io.gmp.internal.executor.ScheduledTask.Repeat;
import io.gmp.internal.sched.G;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/** Whatever stops a task while its timer is being set, the executor ends. No timer comes due. */
public class ScheduledTaskStress {
  private static final class Fixture {
    final LiveTasks live = new LiveTasks(1);
    final ScheduledTask<Integer> task;

    Fixture(Repeat repeat) {
      task = new ScheduledTask<>(Access.currentEngine(), live, this, () -> 1, repeat, 1);
    }

    void arm() {
      task.start(Long.MAX_VALUE);
    }

    boolean hasEnded() {
      live.close();
      boolean ended = live.hasEnded();
      ScheduledTask.removePending(live);
      return ended;
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "One of them stopped the timer")
  @Outcome(expect = FORBIDDEN, desc = "The timer of a cancelled task holds up the end")
  @State
  public static class ArmAgainstCancel {
    private final Fixture fixture = new Fixture(Repeat.FIXED_RATE);

    @Actor
    public void armer() {
      fixture.arm();
    }

    @Actor
    public void canceller() {
      fixture.task.cancel(false);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = fixture.hasEnded();
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "Refused, or one of them stopped the timer")
  @Outcome(expect = FORBIDDEN, desc = "A periodic task outlives the shutdown")
  @State
  public static class ArmAgainstShutdown {
    private final Fixture fixture = new Fixture(Repeat.FIXED_RATE);

    @Actor
    public void armer() {
      fixture.arm();
    }

    @Actor
    public void shutdown() {
      fixture.live.close();
      ScheduledTask.cancelPeriodic(fixture.live);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = fixture.hasEnded();
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "Refused, or one of them stopped the timer")
  @Outcome(expect = FORBIDDEN, desc = "A delayed task outlives shutdownNow")
  @State
  public static class ArmAgainstShutdownNow {
    private final Fixture fixture = new Fixture(Repeat.ONCE);

    @Actor
    public void armer() {
      fixture.arm();
    }

    @Actor
    public void shutdownNow() {
      fixture.live.close();
      fixture.live.snapshot().forEach(G::cancel);
      ScheduledTask.removePending(fixture.live);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = fixture.hasEnded();
    }
  }
}
