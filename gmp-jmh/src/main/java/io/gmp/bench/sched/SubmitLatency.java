package io.gmp.bench.sched;

import io.gmp.bench.harness.Trial;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** From a platform thread's submit on an idle scheduler to the task's first instruction. */
public class SubmitLatency extends SchedulerExperiment {
  private static final int WARM_UP_SUBMITS = 20_000;
  private static final int ROUNDS = 4;

  /** Long enough for every worker to stop spinning and park. */
  private static final Duration IDLE = Duration.ofMillis(1);

  @Override
  void measure(Contender contender, Trial trial) throws InterruptedException {
    for (int i = 0; i < WARM_UP_SUBMITS; i++) {
      latency(contender);
    }
    var nanos = new long[Math.toIntExact(trial.duration().dividedBy(IDLE) / ROUNDS)];
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < nanos.length; i++) {
        Thread.sleep(IDLE);
        nanos[i] = latency(contender);
      }
      Arrays.sort(nanos);
      trial.cost("median", "us", nanos[nanos.length / 2] / 1e3);
      trial.cost("99th percentile", "us", nanos[nanos.length * 99 / 100] / 1e3);
    }
  }

  private static long latency(Contender contender) {
    var started = new CompletableFuture<Long>();
    Runnable task = () -> started.complete(System.nanoTime());
    long submitted = System.nanoTime();
    contender.start(task);
    return started.join() - submitted;
  }
}
