package io.gmp.exhaustion;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.context.Context;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.FullHeap;
import io.gmp.time.Time;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Firing takes memory. A timer that is due while there is none fires once there is. */
final class TimersOutOfHeapTest {
  @Test
  void noTimerIsLost() throws Exception {
    ChildProgram.Result result = FullHeap.run(Squeeze.class);
    assertEquals("[true, true, true]", result.out(), result.err());
  }

  static final class Squeeze {
    private static final Duration DELAY = Duration.ofSeconds(1);

    private Squeeze() {}

    public static void main(String[] args) throws Exception {
      Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
      for (Goroutine rehearsal : waitOnEachKind(scheduler, Duration.ofMillis(20))) {
        rehearsal.join();
      }
      List<Goroutine> waiters = waitOnEachKind(scheduler, DELAY);
      waiters.forEach(Await::parked);
      FullHeap heap = new FullHeap();
      heap.keepFull(DELAY.toNanos() * 3 / 2);
      heap.release();
      System.out.println(waiters.stream().map(Squeeze::ends).toList());
    }

    private static List<Goroutine> waitOnEachKind(Scheduler scheduler, Duration delay) {
      return List.of(
          scheduler.spawn(() -> Time.after(delay).receive()),
          scheduler.spawn(() -> Context.background().withTimeout(delay).done().receive()),
          scheduler.spawn(
              () -> {
                WaitGroup ran = new WaitGroup();
                ran.add(1);
                Time.afterFunc(delay, ran::done);
                ran.await();
              }));
    }

    private static boolean ends(Goroutine waiter) {
      try {
        return waiter.join(Duration.ofSeconds(5));
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }
}
