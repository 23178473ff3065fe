package io.gmp.bench.sim;

import io.gmp.Body;
import io.gmp.Scheduler;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.sim.Simulation;
import io.gmp.sync.WaitGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** How many of 1,000 runs find each {@link Bug}: simulated ones, and ones on a real scheduler. */
public class FindingBugs extends Experiment {
  private static final int RUNS = 1000;

  /** How long a real run is left alone before the next one starts beside it. */
  private static final Duration TURN = Duration.ofMillis(3);

  /** A real run that has not ended this long after the last began is blocked for ever. */
  private static final Duration VERDICT = Duration.ofMillis(200);

  private static final ThreadLocal<RealRun> CURRENT = new ThreadLocal<>();

  /** The goroutines of one run on the shared scheduler. */
  private static final class RealRun {
    final WaitGroup goroutines = new WaitGroup();
    volatile boolean panicked;

    Body adopt(Body body) {
      goroutines.add(1);
      return () -> {
        CURRENT.set(this);
        try {
          body.execute();
        } catch (RuntimeException e) {
          panicked = true;
        } finally {
          goroutines.done();
        }
      };
    }
  }

  @Override
  protected List<Integer> procs() {
    return List.of(2);
  }

  public void gmp(Trial trial) throws Exception {
    for (Bug bug : Bug.values()) {
      int first = 0;
      int found = 0;
      for (int seed = RUNS - 1; seed >= 0; seed--) {
        try {
          Simulation.run(seed, bug::runBuggy);
        } catch (AssertionError | RuntimeException e) {
          first = seed;
          found++;
        }
      }
      trial.note(name(bug), "runs", found);
      trial.note(name(bug) + ": seeds needed", "", found == 0 ? Double.NaN : first + 1);
    }
  }

  public void realScheduler(Trial trial) throws InterruptedException {
    Scheduler scheduler =
        Scheduler.builder()
            .maxProcs(trial.procs())
            .propagate(body -> CURRENT.get().adopt(body))
            .build();
    for (Bug bug : Bug.values()) {
      List<RealRun> runs = new ArrayList<>();
      for (int i = 0; i < RUNS; i++) {
        var run = new RealRun();
        runs.add(run);
        CURRENT.set(run);
        scheduler.spawn(bug::runBuggy);
        run.goroutines.await(TURN);
      }
      Thread.sleep(VERDICT);
      int found = 0;
      for (RealRun run : runs) {
        found += run.panicked || !run.goroutines.await(Duration.ZERO) ? 1 : 0;
      }
      trial.note(name(bug), "runs", found);
    }
  }

  private static String name(Bug bug) {
    return bug.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
