package io.gmp.bench.sched;

import java.util.concurrent.ForkJoinPool;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * A ForkJoinPool of {@code procs} workers. Not the common pool, where a caller that joins helps,
 * and would be one thread more than the other contenders have.
 */
@State(Scope.Benchmark)
public class PoolState {
  public final ForkJoinPool pool = new ForkJoinPool(ForkJoinPool.getCommonPoolParallelism());
  public final Contender contender = Contender.of(pool);

  @TearDown
  public void close() {
    pool.close();
  }
}
