package io.gmp.bench.diag;

import io.gmp.Scheduler;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import java.util.Arrays;
import java.util.List;

/**
 * Times {@link ProbeCost}'s hand-over with accounting off and on. The difference is smaller than a
 * machine's drift, so the two take turns, and the figures are medians of those turns. Each turn has
 * a new scheduler, so that neither side keeps a luckier thread or place in memory.
 */
public class AccountingCost extends Experiment {
  private static final int WARM_UP_ROUNDS = 60;
  private static final int ROUNDS = 101;
  private static final int TRIPS = 20_000;
  private static final int CLOCK_READS = 20_000;

  @Override
  protected List<Integer> procs() {
    return List.of(1);
  }

  public void gmp(Trial trial) throws InterruptedException {
    double[] off = new double[ROUNDS];
    double[] more = new double[ROUNDS];
    double[] clock = new double[ROUNDS];
    for (int i = -WARM_UP_ROUNDS; i < ROUNDS; i++) {
      int round = Math.max(i, 0);
      off[round] = handOver(false);
      more[round] = handOver(true) - off[round];
      clock[round] = clockRead();
    }
    trial.cost("a hand-over, off", "ns", median(off));
    trial.cost("more when on", "ns", median(more));
    trial.cost("System.nanoTime", "ns", median(clock));
  }

  private static double handOver(boolean accounting) throws InterruptedException {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).accounting(accounting).build()) {
      ProbeCost.pingPong(scheduler, 1); // Starts its threads.
      long began = System.nanoTime();
      long count = ProbeCost.pingPong(scheduler, TRIPS);
      return (double) (System.nanoTime() - began) / (double) count;
    }
  }

  private static double clockRead() {
    long began = System.nanoTime();
    long last = began;
    for (int i = 0; i < CLOCK_READS; i++) {
      last = Math.max(last, System.nanoTime());
    }
    return (double) (last - began) / CLOCK_READS;
  }

  private static double median(double[] values) {
    Arrays.sort(values);
    return values[values.length / 2];
  }
}
