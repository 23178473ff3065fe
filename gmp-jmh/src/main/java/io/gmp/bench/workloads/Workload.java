package io.gmp.bench.workloads;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Usage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A program that is run again and again, in each of four forms. Every run checks its result. */
public abstract class Workload extends Experiment {
  private static final long SAMPLE_NANOS = Duration.ofMillis(500).toNanos();

  private final String unit;
  private final int unitsInARun;

  Workload(String unit, int unitsInARun) {
    this.unit = unit;
    this.unitsInARun = unitsInARun;
  }

  /** One run of the program as written for gmp. The caller is a goroutine. */
  abstract void runOnGmp() throws Exception;

  /** One run of the program as written with the JDK alone. The caller is a task of the executor. */
  abstract void runOn(ExecutorService executor) throws Exception;

  abstract void runOnGo(GoPeer go) throws Exception;

  /** Makes what the runs need, and returns the way to remove it. */
  AutoCloseable prepare(Trial trial) throws Exception {
    return () -> {};
  }

  /** Records any further figures of the last run. */
  void report(Trial trial) throws IOException {}

  long cpuNanos() {
    return Usage.cpuNanos(ProcessHandle.current());
  }

  @Override
  protected List<Integer> procs() {
    return List.of(2);
  }

  public void gmp(Trial trial) throws Exception {
    measure(trial, () -> Go.scheduler().run(this::runOnGmp));
  }

  /** The program of {@link #virtualThreads}, with one line changed. */
  public void gmpExecutor(Trial trial) throws Exception {
    measureOn(Go.scheduler().newExecutor(), trial);
  }

  public void virtualThreads(Trial trial) throws Exception {
    measureOn(Executors.newVirtualThreadPerTaskExecutor(), trial);
  }

  public void go(Trial trial) throws Exception {
    try (var go = new GoPeer()) {
      measure(trial, () -> runOnGo(go));
    }
  }

  private void measureOn(ExecutorService executor, Trial trial) throws Exception {
    Body run = () -> runOn(executor);
    measure(trial, () -> executor.submit(run).get());
  }

  private void measure(Trial trial, Body run) throws Exception {
    try (var _ = prepare(trial)) {
      repeat(run, trial.duration().toNanos());
      for (long end = System.nanoTime() + trial.duration().toNanos(); System.nanoTime() < end; ) {
        long cpuBefore = cpuNanos();
        long began = System.nanoTime();
        double units = (double) unitsInARun * repeat(run, SAMPLE_NANOS);
        trial.rate("rate", unit + "s/ms", units * 1e6 / (double) (System.nanoTime() - began));
        trial.cost("CPU", "us/" + unit, (double) (cpuNanos() - cpuBefore) / 1e3 / units);
        report(trial);
      }
    }
  }

  private static int repeat(Body run, long nanos) throws Exception {
    int runs = 0;
    for (long end = System.nanoTime() + nanos; System.nanoTime() < end; runs++) {
      run.execute();
    }
    return runs;
  }
}
