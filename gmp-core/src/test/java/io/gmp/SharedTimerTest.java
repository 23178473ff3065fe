package io.gmp;

import static io.gmp.testing.ChildProgram.Result.success;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.time.GoTimer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A timer is reset for one scheduler's receiver, after that of its latest receiver has closed. */
final class SharedTimerTest {
  @Test
  void aGoroutinesResetNeedsNoDefaultScheduler() throws Exception {
    assertEquals(success("received"), ChildProgram.run(ResetByGoroutine.class));
  }

  @Test
  void norDoesAThreads() throws Exception {
    assertEquals(success("received"), ChildProgram.run(ResetByThread.class));
  }

  /** Returns the receiver that is left. */
  private static Goroutine abandon(GoTimer timer, Scheduler lasting) {
    Goroutine receiver = lasting.spawn(() -> timer.chan().receive());
    Await.parked(receiver);
    try (Scheduler passing = Scheduler.builder().build()) {
      Goroutine visitor = passing.spawn(() -> timer.chan().receive());
      Await.parked(visitor);
      visitor.cancel();
    }
    return receiver;
  }

  static final class ResetByGoroutine {
    private ResetByGoroutine() {}

    public static void main(String[] args) throws Exception {
      GoTimer timer = GoTimer.stopped();
      Scheduler lasting = Scheduler.builder().build();
      Goroutine receiver = abandon(timer, lasting);
      lasting.run(() -> timer.reset(Duration.ofMillis(1)));
      receiver.join();
      Scheduler.builder().buildDefault(); // Throws if there is one.
      System.out.println("received");
    }
  }

  static final class ResetByThread {
    private ResetByThread() {}

    public static void main(String[] args) throws Exception {
      GoTimer timer = GoTimer.stopped();
      Scheduler lasting = Scheduler.builder().build();
      Goroutine receiver = abandon(timer, lasting);
      timer.reset(Duration.ofDays(1));
      timer.reset(Duration.ofMillis(1));
      receiver.join();
      Scheduler.builder().buildDefault();
      System.out.println("received");
    }
  }
}
