package io.gmp.bench.sched;

import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.Contender.Latch;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;

/**
 * Independent tasks that each store one result. They are of four classes, as in a real program, so
 * that no scheduler can have the task inlined into its loop.
 */
public final class Batch {
  private final long[] results;
  private final int steps;
  private final long expected;

  /** {@code size} tasks, each of {@code steps} dependent steps of about 2 ns. */
  public Batch(int size, int steps) {
    this.results = new long[size];
    this.steps = steps;
    for (int i = 0; i < size; i++) {
      task(i, null).run();
    }
    this.expected = takeSum();
  }

  /** Starts every task from one that already runs on the contender, and waits for them. */
  public long spawnInside(Contender contender) throws InterruptedException {
    Latch done = contender.latch(results.length);
    contender.start(() -> startAll(contender, done));
    done.await();
    return checkedSum();
  }

  /** Starts every task from the calling thread, and waits for them. */
  long submitOutside(Contender contender) throws InterruptedException {
    Latch done = contender.latch(results.length);
    startAll(contender, done);
    done.await();
    return checkedSum();
  }

  /** ForkJoinPool's own idiom, which needs no shared counter: fork all, join the newest first. */
  public long forkInside(ForkJoinPool pool) throws InterruptedException, ExecutionException {
    return pool.submit(() -> forkAndJoin(pool)).get();
  }

  long forkAndJoin(ForkJoinPool pool) {
    var tasks = new ForkJoinTask<?>[results.length];
    for (int i = 0; i < tasks.length; i++) {
      tasks[i] = pool.submit(task(i, null));
    }
    for (int i = tasks.length - 1; i >= 0; i--) {
      tasks[i].join();
    }
    return checkedSum();
  }

  long runThrough(Queue<Runnable> queue) {
    for (int i = 0; i < results.length; i++) {
      Runnable task = task(i, null);
      queue.add(() -> task.run());
    }
    for (Runnable task = queue.poll(); task != null; task = queue.poll()) {
      task.run();
    }
    return checkedSum();
  }

  /** What each run of the batch adds up to. */
  long expected() {
    return expected;
  }

  private void startAll(Contender contender, Latch done) {
    for (int i = 0; i < results.length; i++) {
      contender.start(task(i, done));
    }
  }

  private Runnable task(int i, @Nullable Latch done) {
    return switch (i & 3) {
      case 0 -> () -> finish(i, i + 1L, done);
      case 1 -> () -> finish(i, i * 3L, done);
      case 2 -> () -> finish(i, i ^ 0x55L, done);
      default -> () -> finish(i, (long) i * i, done);
    };
  }

  private void finish(int i, long seed, @Nullable Latch done) {
    long x = seed;
    for (int step = 0; step < steps; step++) {
      x ^= x << 13;
      x ^= x >>> 7;
      x ^= x << 17;
    }
    results[i] = x;
    if (done != null) {
      done.countDown();
    }
  }

  private long checkedSum() {
    return Work.check(expected, takeSum());
  }

  private long takeSum() {
    long sum = 0;
    for (int i = 0; i < results.length; i++) {
      sum += results[i];
      results[i] = 0;
    }
    return sum;
  }
}
