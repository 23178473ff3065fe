package io.gmp.bench.sim;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.bench.harness.Work;
import io.gmp.chan.Chan;
import io.gmp.sim.Simulation;
import io.gmp.sync.WaitGroup;
import org.openjdk.jmh.annotations.Benchmark;

/** One run of a test with ten goroutines: a pool of eight workers, its feeder and its collector. */
public class OneSeed extends Work {
  private static final int WORKERS = 8;
  private static final int JOBS = 32;

  private long seed;
  private long sum;

  @Benchmark
  public long gmp() throws Exception {
    Simulation.run(seed++, this::test);
    return check(JOBS * (JOBS + 1), sum);
  }

  @Benchmark
  public long newScheduler() throws InterruptedException {
    try (var scheduler = Scheduler.builder().maxProcs(procs).build()) {
      scheduler.run(this::test);
    }
    return check(JOBS * (JOBS + 1), sum);
  }

  private void test() throws InterruptedException {
    var jobs = Chan.<Integer>unbuffered();
    var results = Chan.<Integer>unbuffered();
    var workers = new WaitGroup();
    for (int i = 0; i < WORKERS; i++) {
      workers.spawn(
          () -> {
            for (int job : jobs) {
              results.send(2 * job);
            }
          });
    }
    Go.spawn(
        () -> {
          for (int job = 1; job <= JOBS; job++) {
            jobs.send(job);
          }
          jobs.close();
          workers.await();
          results.close();
        });
    sum = 0;
    for (int result : results) {
      sum += result;
    }
  }
}
