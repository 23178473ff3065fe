package io.gmp.bench.unchanged;

import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Starts threads that do next to nothing, some at a time, and joins them. */
@OperationsPerInvocation(StartAndJoin.THREADS)
public class StartAndJoin extends Unchanged {
  static final int THREADS = 10_000;

  @Param({"1", "100"})
  public int atOnce;

  @Override
  long run(Threads threads) throws InterruptedException {
    Thread[] started = new Thread[atOnce];
    boolean[] ran = new boolean[THREADS];
    long count = 0;
    for (int first = 0; first < THREADS; first += atOnce) {
      for (int i = 0; i < atOnce; i++) {
        int index = first + i;
        started[i] = threads.factory().newThread(() -> ran[index] = true);
        started[i].start();
      }
      for (int i = 0; i < atOnce; i++) {
        started[i].join();
        count += ran[first + i] ? 1 : 0;
      }
    }
    return check(THREADS, count);
  }
}
