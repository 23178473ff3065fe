package io.gmp.bench.sched;

import io.gmp.bench.harness.Work;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** From submission to finish, for small tasks that a platform thread hands in. */
@OperationsPerInvocation(SubmitBatch.TASKS)
public class SubmitBatch extends Work {
  static final int TASKS = 10_000;

  private final Batch batch = new Batch(TASKS, 0);

  @Benchmark
  public long gmp() throws InterruptedException {
    return batch.submitOutside(Contender.GMP);
  }

  @Benchmark
  public long forkJoinLatch(PoolState state) throws InterruptedException {
    return batch.submitOutside(state.contender);
  }

  @Benchmark
  public long virtualThreads() throws InterruptedException {
    return batch.submitOutside(Contender.VIRTUAL_THREADS);
  }

  @Benchmark
  public long forkJoinJoin(PoolState state) {
    return batch.startAndJoin(state.pool::submit);
  }
}
