package io.gmp.bench.unchanged;

import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/**
 * A million tasks each call {@code Thread.sleep} for a second. The time runs from the first submit
 * to the executor's close. The heap is measured in another round, in which they sleep for longer.
 */
public class MillionSleepers extends Experiment {
  private static final int WARM_UP = 100_000;
  private static final int TASKS = 1_000_000;

  /** Room for the million from the start, so that the time is not that of growing the heap. */
  @Override
  protected List<String> jvmFlags(String contender) {
    return List.of("-Xms4g");
  }

  public void gmp(Trial trial) throws Exception {
    measure(Threads::adopted, trial);
  }

  public void gmpExecutor(Trial trial) throws Exception {
    measure(Threads::ofTheScheduler, trial);
  }

  public void virtualThreads(Trial trial) throws Exception {
    measure(Threads::ofTheJdk, trial);
  }

  private static void measure(Supplier<Threads> threads, Trial trial) throws Exception {
    for (int i = 0; i < 3; i++) {
      sleepAll(threads.get().executor(), WARM_UP, Duration.ofMillis(10));
    }
    long before = liveHeap();
    long start = System.nanoTime();
    sleepAll(threads.get().executor(), TASKS, Duration.ofSeconds(1));
    trial.cost("time", "ms", (System.nanoTime() - start) / 1e6);

    submit(threads.get().executor(), TASKS, Duration.ofDays(1));
    trial.cost("heap", "B each", (double) (liveHeap() - before) / TASKS);
  }

  private static void sleepAll(ExecutorService executor, int tasks, Duration nap)
      throws InterruptedException {
    // Closing first would take a new branch in the JDK's executor, and deoptimise every sleeper.
    submit(executor, tasks, nap).await();
    executor.close();
  }

  /** Returns a latch that opens when all have woken, once all have started. */
  private static CountDownLatch submit(ExecutorService executor, int tasks, Duration nap)
      throws InterruptedException {
    CountDownLatch started = new CountDownLatch(tasks);
    CountDownLatch woken = new CountDownLatch(tasks);
    Runnable sleeper =
        () -> {
          started.countDown();
          sleep(nap);
          woken.countDown();
        };
    for (int i = 0; i < tasks; i++) {
      executor.execute(sleeper);
    }
    started.await();
    return woken;
  }

  private static void sleep(Duration nap) {
    try {
      Thread.sleep(nap);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
