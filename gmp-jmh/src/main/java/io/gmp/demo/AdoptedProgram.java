package io.gmp.demo;

import io.gmp.Go;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * A program written for virtual threads. Its first line is all that it knows of gmp. It prints how
 * many requests it serves in a second, how many milliseconds one takes beside busy loops, and what
 * carries its threads.
 */
final class AdoptedProgram {
  private static final long ROUND_NANOS = 1_000_000_000;

  private AdoptedProgram() {}

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      Go.adoptVirtualThreads();
    }
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      requestsPerSecond(executor); // Warms up.
      long rate = requestsPerSecond(executor);
      long millis = millisBesideLoops(executor);
      System.out.println(
          rate + " " + millis + " " + executor.submit(AdoptedProgram::carrier).get());
    }
  }

  /** A virtual thread describes itself as {@code VirtualThread[#7]/runnable@pool-1-worker-2}. */
  private static String carrier() {
    return Thread.currentThread().toString().replaceFirst(".*@([^-]*)-.*", "$1");
  }

  /** A request makes eight calls at once, each of which takes a millisecond. */
  private static int request(ExecutorService executor) throws Exception {
    Callable<Integer> call =
        () -> {
          Thread.sleep(1);
          return 1;
        };
    return sum(executor, 8, call) / 8;
  }

  private static int sum(ExecutorService executor, int count, Callable<Integer> task)
      throws Exception {
    List<Future<Integer>> futures = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      futures.add(executor.submit(task));
    }
    int sum = 0;
    for (Future<Integer> future : futures) {
      sum += future.get(1, TimeUnit.MINUTES);
    }
    return sum;
  }

  private static long requestsPerSecond(ExecutorService executor) throws Exception {
    long start = System.nanoTime();
    long served = 0;
    while (System.nanoTime() - start < ROUND_NANOS) {
      served += sum(executor, 1_000, () -> request(executor));
    }
    return Math.round(served * 1e9 / (System.nanoTime() - start));
  }

  private static long millisBesideLoops(ExecutorService executor) throws Exception {
    long start = System.nanoTime();
    for (int i = Runtime.getRuntime().availableProcessors(); i > 0; i--) {
      executor.execute(
          () -> {
            while (System.nanoTime() - start < ROUND_NANOS) {}
          });
    }
    sum(executor, 1, () -> request(executor));
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
  }
}
