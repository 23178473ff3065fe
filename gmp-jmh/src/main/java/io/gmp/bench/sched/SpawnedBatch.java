package io.gmp.bench.sched;

import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Work;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import org.openjdk.jmh.annotations.Benchmark;

/** A {@link Batch} that is spawned from inside each runtime. An operation is one task. */
public abstract class SpawnedBatch extends Work {
  private final int size;
  private final int steps;
  final Batch batch;

  SpawnedBatch(int size, int steps) {
    this.size = size;
    this.steps = steps;
    this.batch = new Batch(size, steps);
  }

  @Benchmark
  public long gmp() throws InterruptedException, ExecutionException {
    return batch.spawnAndJoin(true);
  }

  @Benchmark
  public long gmpLatch() throws InterruptedException {
    return batch.spawnInside(Contender.GMP);
  }

  @Benchmark
  public long forkJoinLatch(PoolState state) throws InterruptedException {
    return batch.spawnInside(state.contender);
  }

  @Benchmark
  public long forkJoinJoin(PoolState state) throws InterruptedException, ExecutionException {
    return batch.forkInside(state.pool);
  }

  @Benchmark
  public long virtualThreads() throws InterruptedException {
    return batch.spawnInside(Contender.VIRTUAL_THREADS);
  }

  @Benchmark
  public long go(GoPeer go) throws IOException {
    return check(batch.expected(), go.call("sched", "batch", size, steps));
  }
}
