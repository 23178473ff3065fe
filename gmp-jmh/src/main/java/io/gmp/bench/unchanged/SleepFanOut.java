package io.gmp.bench.unchanged;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Warmup;

/** A thousand requests each make eight calls that take 1 ms, and await them with a timeout. */
@OperationsPerInvocation(SleepFanOut.REQUESTS)
@Warmup(iterations = 4, time = 1) // The JIT competes with the work for the cores.
public class SleepFanOut extends Unchanged {
  static final int REQUESTS = 1_000;
  private static final int CALLS = 8;

  @Override
  long run(Threads threads) throws Exception {
    ExecutorService executor = threads.executor();
    Callable<Long> request = () -> sum(executor, CALLS, SleepFanOut::call);
    return check(REQUESTS * CALLS, sum(executor, REQUESTS, request));
  }

  private static long sum(ExecutorService executor, int count, Callable<Long> task)
      throws Exception {
    List<Future<Long>> futures = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      futures.add(executor.submit(task));
    }
    long sum = 0;
    for (Future<Long> future : futures) {
      sum += future.get(10, TimeUnit.SECONDS);
    }
    return sum;
  }

  private static long call() throws InterruptedException {
    Thread.sleep(1);
    return 1;
  }
}
