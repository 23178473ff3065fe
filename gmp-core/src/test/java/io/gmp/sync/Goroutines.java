package io.gmp.sync;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.testing.Await;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Ways to start goroutines whose failures reach the test. */
final class Goroutines {
  private Goroutines() {}

  static Task<Boolean> start(Body body) {
    return Go.async(
        () -> {
          body.execute();
          return true;
        });
  }

  /** A goroutine that can be interrupted and then awaited, which a cancelled Task cannot. */
  record Blocked(Goroutine goroutine, AtomicReference<Throwable> failure) {
    /** Returns what the body threw, or null. */
    Throwable end() throws InterruptedException {
      goroutine.join();
      return failure.get();
    }

    Throwable interrupt() throws InterruptedException {
      goroutine.cancel();
      return end();
    }

    void succeeds() throws InterruptedException {
      if (end() != null) {
        throw new AssertionError(end());
      }
    }
  }

  /** Starts {@code body} and returns once it is parked. */
  static Blocked park(Body body) {
    var failure = new AtomicReference<Throwable>();
    Body recorded =
        () -> {
          try {
            body.execute();
          } catch (Exception | AssertionError e) {
            failure.set(e);
          }
        };
    Goroutine goroutine = Go.spawn(recorded);
    if (Thread.currentThread().isVirtual()) {
      while (goroutine.state() != Goroutine.State.WAITING) {
        Go.gosched();
      }
    } else {
      Await.parked(goroutine);
    }
    return new Blocked(goroutine, failure);
  }

  static void runAll(int count, IntFunction<Body> bodies) throws InterruptedException {
    for (var task : IntStream.range(0, count).mapToObj(i -> start(bodies.apply(i))).toList()) {
      task.await();
    }
  }

  /** Runs {@code main} on one P without preemption, where the order of events is fixed. */
  static void onOneP(Body main) throws InterruptedException {
    try (var scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
      scheduler.run(main);
    }
  }
}
