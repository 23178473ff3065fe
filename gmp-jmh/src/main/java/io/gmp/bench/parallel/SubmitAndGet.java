package io.gmp.bench.parallel;

import io.gmp.Go;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.PoolState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/**
 * A platform thread submits a batch of small tasks to an ExecutorService, then gets each result.
 */
@OperationsPerInvocation(SubmitAndGet.TASKS)
public class SubmitAndGet extends Work {
  static final int TASKS = 10_000;

  @Param({"100", "10000"})
  public int batch;

  private final ExecutorService goroutines = Go.scheduler().newExecutor();
  private final ExecutorService virtualThreads = Executors.newVirtualThreadPerTaskExecutor();

  @Benchmark
  public long gmp() throws InterruptedException, ExecutionException {
    return sum(goroutines);
  }

  @Benchmark
  public long forkJoin(PoolState state) throws InterruptedException, ExecutionException {
    return sum(state.pool);
  }

  @Benchmark
  public long virtualThreads() throws InterruptedException, ExecutionException {
    return sum(virtualThreads);
  }

  private long sum(ExecutorService executor) throws InterruptedException, ExecutionException {
    long sum = 0;
    for (int first = 0; first < TASKS; first += batch) {
      List<Future<Integer>> futures = new ArrayList<>(batch);
      for (int i = first; i < first + batch; i++) {
        int number = i;
        futures.add(executor.submit(() -> number));
      }
      for (Future<Integer> future : futures) {
        sum += future.get();
      }
    }
    return check((long) TASKS * (TASKS - 1) / 2, sum);
  }
}
