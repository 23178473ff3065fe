package io.gmp.demo;

import io.gmp.Go;
import io.gmp.bench.sched.Batch;
import io.gmp.bench.sched.Contender;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;

/**
 * Races spawning against ForkJoinPool and virtual threads, on the benchmarks' own batch of tasks.
 */
final class SpawnRace implements Act {
  private static final int TASKS = 10_000;
  private static final int WARM_UP_HEATS = 3;
  private static final int HEATS = 5;
  private static final Duration HEAT = Duration.ofMillis(120);

  private record Runner(String name, Callable<Long> batch, List<Double> nanosPerTask) {
    Runner(String name, Callable<Long> batch) {
      this(name, batch, new ArrayList<>());
    }

    void runHeat() throws Exception {
      long start = System.nanoTime();
      long elapsed = 0;
      long tasks = 0;
      while (elapsed < HEAT.toNanos()) {
        batch.call();
        tasks += TASKS;
        elapsed = System.nanoTime() - start;
      }
      nanosPerTask.add((double) elapsed / tasks);
    }

    double median() {
      return nanosPerTask.stream().skip(WARM_UP_HEATS).sorted().toList().get(HEATS / 2);
    }
  }

  @Override
  public String title() {
    return "Racing spawns against ForkJoinPool and virtual threads";
  }

  @Override
  public List<Row> perform() throws Exception {
    var batch = new Batch(TASKS, 0);
    List<Runner> runners;
    try (var pool = new ForkJoinPool(Go.maxProcs())) {
      runners =
          List.of(
              new Runner("gmp", () -> batch.spawnInside(Contender.GMP)),
              new Runner("ForkJoinPool, latch", () -> batch.spawnInside(Contender.of(pool))),
              new Runner("ForkJoinPool, join", () -> batch.forkInside(pool)),
              new Runner("virtual threads", () -> batch.spawnInside(Contender.VIRTUAL_THREADS)));
      // Taking turns spreads the machine's noise over all of them.
      for (int heat = 0; heat < WARM_UP_HEATS + HEATS; heat++) {
        for (Runner runner : runners) {
          runner.runHeat();
        }
      }
    }
    double ours = runners.getFirst().median();
    return runners.stream()
        .map(
            runner ->
                Row.of(
                    "Spawn: " + runner.name(),
                    "%4.0f ns a task, %.2f times gmp's time",
                    runner.median(),
                    runner.median() / ours))
        .toList();
  }
}
