package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A cancel interrupts its own goroutine unless that has finished, and never the stack's next. */
public class CancelStress {
  /** Shared, since these races never reach the engine. */
  private static final Rig RIG = new Rig(1);

  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The starter interrupts itself")
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The canceller interrupted it")
  @Outcome(expect = FORBIDDEN, desc = "Interrupted twice or never")
  @State
  public static class AgainstStart {
    private final G g = new Tally.Idler();
    private final Stack stack = RIG.stackFor(new Tally.Idler());

    @Actor
    public void starter(ZZ_Result result) {
      g.stack = stack;
      result.r1 = g.markStarted();
    }

    @Actor
    public void canceller() {
      g.cancel();
    }

    @Arbiter
    public void check(ZZ_Result result) {
      result.r2 = stack.thread.isInterrupted();
    }
  }

  @JCStressTest
  @Outcome(id = "false, false, false", expect = ACCEPTABLE, desc = "Too late; the stack is reused")
  @Outcome(id = "true, true, .*", expect = ACCEPTABLE, desc = "In time; the stack retires")
  @Outcome(expect = FORBIDDEN, desc = "The two disagree, so the next goroutine may be interrupted")
  @State
  public static class AgainstFinish {
    private final G g = new Tally.Idler();
    private final Stack stack = RIG.stackFor(g);

    public AgainstFinish() {
      g.markStarted();
    }

    @Actor
    public void finisher(ZZZ_Result result) {
      result.r1 = g.markDead();
      g.stack = null;
    }

    @Actor
    public void canceller() {
      g.cancel();
    }

    @Arbiter
    public void check(ZZZ_Result result) {
      result.r2 = g.wasCancelled();
      result.r3 = stack.thread.isInterrupted();
    }
  }
}
