package io.gmp.bench.parallel;

import io.gmp.bench.sched.PoolState;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinTask;

/**
 * Enters a ForkJoinPool as {@code Scheduler.call} enters gmp: the caller waits, and never helps.
 */
final class Pools {
  private Pools() {}

  static <T> T call(PoolState state, Callable<T> work) throws InterruptedException {
    var done = new CountDownLatch(1);
    ForkJoinTask<T> task =
        state.pool.submit(
            () -> {
              try {
                return work.call();
              } finally {
                done.countDown();
              }
            });
    done.await();
    return task.join();
  }
}
