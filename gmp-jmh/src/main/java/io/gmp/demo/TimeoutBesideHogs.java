package io.gmp.demo;

import io.gmp.Go;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;

/**
 * Waits for a reply that never comes, while busy loops want every core. The same unwoven program
 * runs on goroutines and then on virtual threads.
 */
final class TimeoutBesideHogs implements Act {
  private static final long TIMEOUT_MILLIS = 100;
  private static final long BUSY_MILLIS = 1_000;

  private final int loops = 2 * Runtime.getRuntime().availableProcessors();

  @Override
  public String title() {
    return "Waiting " + TIMEOUT_MILLIS + " ms beside " + loops + " busy loops";
  }

  @Override
  public List<Row> perform() throws Exception {
    String result = "a %d ms timeout fired after %,.0f ms";
    return List.of(
        Row.of("Beside busy loops", result, TIMEOUT_MILLIS, millisToTimeOut(Go::spawn)),
        Row.of(
            "  on virtual threads",
            result,
            TIMEOUT_MILLIS,
            millisToTimeOut(Thread::startVirtualThread)));
  }

  private double millisToTimeOut(Executor executor) throws Exception {
    var waiting = new CountDownLatch(1);
    var waited = CompletableFuture.supplyAsync(() -> awaitReply(waiting), executor);
    waiting.await();

    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(BUSY_MILLIS);
    var done = new CountDownLatch(loops);
    for (int i = 0; i < loops; i++) {
      executor.execute(
          () -> {
            while (System.nanoTime() - end < 0) {}
            done.countDown();
          });
    }
    done.await();
    return waited.get() / 1e6;
  }

  /** Returns the nanoseconds that the wait took. */
  private static long awaitReply(CountDownLatch waiting) {
    long start = System.nanoTime();
    waiting.countDown();
    try {
      Object reply = new SynchronousQueue<>().poll(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
      if (reply != null) {
        throw new IllegalStateException("Nobody sent " + reply);
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    return System.nanoTime() - start;
  }
}
