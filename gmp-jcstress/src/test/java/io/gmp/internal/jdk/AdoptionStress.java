package io.gmp.internal.jdk;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Stack;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

/** An M that finds an adopted thread in a queue must see both of its final fields replaced. */
@JCStressTest
@Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "It was not queued yet")
@Outcome(id = "true, true, true", expect = ACCEPTABLE, desc = "It was queued, and was gmp's")
@Outcome(expect = FORBIDDEN, desc = "It would have run its bare task, or on its former scheduler")
@State
public class AdoptionStress {
  private static final Runnable TASK = () -> {};

  private final Engine engine = new Engine(Config.DEFAULTS, new Object());
  private final Thread thread = Thread.ofVirtual().unstarted(TASK);

  private static final class Adopted extends G {
    @Override
    protected void execute() {}

    @Override
    protected void failed(Throwable failure) {}
  }

  @Actor
  public void starter() {
    Stack.adopt(thread, new Adopted(), engine);
  }

  @Actor
  public void machine(ZZZ_Result result) {
    for (int i = 0; i < 100 && !result.r1; i++) {
      result.r1 = engine.idle().hasQueuedWork();
    }
    result.r2 = ThreadTransfer.schedulerOf(thread) instanceof Stack;
    result.r3 = !TASK.equals(ThreadTransfer.taskOf(thread));
  }
}
