package io.gmp.bench.sched;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.Contender.Latch;
import io.gmp.sync.WaitGroup;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Function;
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

  /** gmp's form of that idiom, which needs no shared counter either. */
  long spawnAndJoin(boolean newestFirst) throws InterruptedException, ExecutionException {
    return Go.async(() -> startAndJoin(new Goroutine[results.length], newestFirst)).get();
  }

  private long startAndJoin(Goroutine[] tasks, boolean newestFirst) throws InterruptedException {
    for (int i = 0; i < tasks.length; i++) {
      tasks[i] = Go.spawn(task(i, null));
    }
    for (int i = 0; i < tasks.length; i++) {
      tasks[newestFirst ? tasks.length - 1 - i : i].join();
    }
    return checkedSum();
  }

  /** A wait group that counts for its goroutines. */
  long spawnInGroup() throws InterruptedException, ExecutionException {
    Callable<Long> parent =
        () -> {
          var group = new WaitGroup();
          for (int i = 0; i < results.length; i++) {
            group.spawn(body(i));
          }
          group.await();
          return checkedSum();
        };
    return Go.async(parent).get();
  }

  /** ForkJoinPool's own idiom, which needs no shared counter: fork all, join the newest first. */
  public long forkInside(ForkJoinPool pool) throws InterruptedException, ExecutionException {
    return pool.submit(() -> startAndJoin(task -> ForkJoinTask.adapt(task).fork())).get();
  }

  long startAndJoin(Function<Runnable, ForkJoinTask<?>> start) {
    var tasks = new ForkJoinTask<?>[results.length];
    for (int i = 0; i < tasks.length; i++) {
      tasks[i] = start.apply(task(i, null));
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

  /** The same task, for the methods that take no {@link Runnable}. */
  private Body body(int i) {
    return switch (i & 3) {
      case 0 -> () -> finish(i, i + 1L, null);
      case 1 -> () -> finish(i, i * 3L, null);
      case 2 -> () -> finish(i, i ^ 0x55L, null);
      default -> () -> finish(i, (long) i * i, null);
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
