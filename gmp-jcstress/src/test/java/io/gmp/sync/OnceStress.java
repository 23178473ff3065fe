package io.gmp.sync;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

@JCStressTest
@Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "Both saw the one run")
@Outcome(expect = FORBIDDEN, desc = "It ran twice, or a caller returned early")
@State
public class OnceStress {
  private final Once once = new Once();
  private int runs;

  private int runAndCount() {
    once.run(() -> runs++);
    return runs;
  }

  @Actor
  public void first(II_Result result) {
    result.r1 = runAndCount();
  }

  @Actor
  public void second(II_Result result) {
    result.r2 = runAndCount();
  }
}
