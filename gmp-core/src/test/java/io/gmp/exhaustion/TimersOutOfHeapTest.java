package io.gmp.exhaustion;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.context.Context;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.time.Time;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Firing takes memory. A timer that is due while there is none fires once there is. */
final class TimersOutOfHeapTest {
  @Test
  void noTimerIsLost() throws Exception {
    ChildProgram.Result result =
        ChildProgram.run(Squeeze.class, "-XX:+UseSerialGC", "-Xmx8m", "-XX:-UseTLAB");
    assertEquals("[true, true, true]", result.out(), result.err());
  }

  static final class Squeeze {
    private static final Duration DELAY = Duration.ofSeconds(1);

    /** A list, linked through the first element of each array. */
    private static volatile Object[] ballast;

    private Squeeze() {}

    public static void main(String[] args) throws Exception {
      Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
      for (Goroutine rehearsal : waitOnEachKind(scheduler, Duration.ofMillis(20))) {
        rehearsal.join();
      }
      List<Goroutine> waiters = waitOnEachKind(scheduler, DELAY);
      waiters.forEach(Await::parked);
      long relief = System.nanoTime() + DELAY.toNanos() * 3 / 2;
      do {
        fillHeap();
        LockSupport.parkNanos(10_000_000);
      } while (System.nanoTime() < relief);
      ballast = null;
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

    private static void fillHeap() {
      for (int length = ballast == null ? 1 << 15 : 1; length > 0; length /= 32) {
        try {
          while (true) {
            Object[] more = new Object[length];
            more[0] = ballast;
            ballast = more;
          }
        } catch (OutOfMemoryError e) {
          // Smaller arrays may still fit.
        }
      }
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
