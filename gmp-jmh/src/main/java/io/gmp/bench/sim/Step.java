package io.gmp.bench.sim;

import io.gmp.Go;
import io.gmp.bench.harness.Work;
import io.gmp.sim.Simulation;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/**
 * One step of a simulation, in which a goroutine unmounts and the seed chooses among ten. Compare
 * it with {@link HandOver#realScheduler}.
 */
@OperationsPerInvocation(Step.GOROUTINES * Step.STEPS)
public class Step extends Work {
  static final int GOROUTINES = 10;
  static final int STEPS = 4_000;

  private long seed;
  private long taken;

  @Benchmark
  public long gmp() throws Exception {
    taken = 0;
    Simulation.run(
        seed++,
        () -> {
          for (int i = 0; i < GOROUTINES; i++) {
            Go.spawn(this::takeSteps);
          }
        });
    return check(GOROUTINES * STEPS, taken);
  }

  /** They all stop together, since one that is left alone has no need to unmount. */
  private void takeSteps() {
    while (taken < GOROUTINES * STEPS) {
      taken++;
      Go.checkpoint();
    }
  }
}
