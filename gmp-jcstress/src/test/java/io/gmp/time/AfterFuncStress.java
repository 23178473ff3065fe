package io.gmp.time;

import static io.gmp.internal.timer.Timer.NEVER;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.Access;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

/** An actor plays the M that has taken the timer from its heap. The real time never comes. */
@JCStressTest
@Outcome(id = "true, false, true", expect = ACCEPTABLE, desc = "Launched, and armed again")
@Outcome(id = "false, true, true", expect = ACCEPTABLE, desc = "Put off in time")
@Outcome(expect = FORBIDDEN, desc = "Both or neither, or the new time was used up early")
@State
public class AfterFuncStress {
  private static final long DUE = NEVER / 2;

  private final DelayedSpawn spawn = new DelayedSpawn(Access.currentEngine().timers(), null);

  public AfterFuncStress() {
    spawn.arm(DUE);
    spawn.stop();
  }

  @Actor
  public void machine(ZZZ_Result result) {
    result.r1 = spawn.claim(DUE);
  }

  @Actor
  public void resetter(ZZZ_Result result) {
    result.r2 = spawn.arm(NEVER);
  }

  @Arbiter
  public void check(ZZZ_Result result) {
    result.r3 = spawn.disarm();
  }
}
