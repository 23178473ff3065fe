package io.gmp.bench.sched;

import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import java.util.concurrent.ForkJoinPool;

/** An experiment that gmp, ForkJoinPool and virtual threads go through alike. */
public abstract class SchedulerExperiment extends Experiment {
  abstract void measure(Contender contender, Trial trial) throws Exception;

  public void gmp(Trial trial) throws Exception {
    measure(Contender.GMP, trial);
  }

  public void forkJoin(Trial trial) throws Exception {
    try (var pool = new ForkJoinPool(trial.procs())) {
      measure(Contender.of(pool), trial);
    }
  }

  public void virtualThreads(Trial trial) throws Exception {
    measure(Contender.VIRTUAL_THREADS, trial);
  }
}
