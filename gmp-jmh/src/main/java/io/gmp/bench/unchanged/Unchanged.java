package io.gmp.bench.unchanged;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.gmp.bench.harness.Work;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Warmup;

/** One program for three contenders. It runs as a task, as a server's request would. */
@Warmup(iterations = 5, time = 500, timeUnit = MILLISECONDS)
@Measurement(iterations = 4, time = 250, timeUnit = MILLISECONDS)
public abstract class Unchanged extends Work {
  /** Does the work, and returns its checked result. */
  abstract long run(Threads threads) throws Exception;

  /** After {@code Go.adoptVirtualThreads()}. */
  @Benchmark
  public long gmp() throws Exception {
    return runAsTask(Threads.adopted());
  }

  /** Through {@code newExecutor()} and {@code threadFactory()}. */
  @Benchmark
  public long gmpExecutor() throws Exception {
    return runAsTask(Threads.ofTheScheduler());
  }

  @Benchmark
  public long virtualThreads() throws Exception {
    return runAsTask(Threads.ofTheJdk());
  }

  private long runAsTask(Threads threads) throws Exception {
    try (var executor = threads.executor()) {
      return executor.submit(() -> run(threads)).get();
    }
  }
}
