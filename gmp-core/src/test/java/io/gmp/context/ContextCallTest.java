package io.gmp.context;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.chan.Chan;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class ContextCallTest {
  private final CancelContext context = Context.background().withCancel();

  private static void block() throws InterruptedException {
    Thread.sleep(Duration.ofDays(1));
  }

  @Test
  void passesOnResultsAndFailuresAndLeavesNothingBehind() throws InterruptedException {
    assertEquals("result", context.call(() -> "result"));
    assertNull(Context.background().call(() -> null));
    assertThrows(NumberFormatException.class, () -> context.call(() -> Long.valueOf("")));
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, () -> context.run(ContextCallTest::block));
    context.cancel();
    assertFalse(Thread.interrupted());
  }

  @Test
  void anEndedContextMakesNoCall() {
    context.cancel();
    var made = new AtomicBoolean();
    var thrown = assertThrows(CancellationException.class, () -> context.run(() -> made.set(true)));
    assertSame(context.err(), thrown);
    assertFalse(made.get());
  }

  @Test
  void aDeadlineInterruptsThreadsAndGoroutines() throws Exception {
    Body timesOut =
        () -> {
          var timed = context.withTimeout(Duration.ofMillis(3));
          assertThrows(DeadlineExceededException.class, () -> timed.run(ContextCallTest::block));
          assertFalse(Thread.interrupted());
        };
    timesOut.execute();
    Go.scheduler().run(timesOut);
  }

  @Test
  void aResultOutranksTheCancel() throws InterruptedException {
    String result =
        context.call(
            () -> {
              context.cancel();
              return "kept";
            });
    assertEquals("kept", result);
    assertFalse(Thread.interrupted());
  }

  @Test
  void interruptedIoBecomesTheContextsError() {
    Context.Action<IOException> read =
        () -> {
          context.cancel();
          throw new InterruptedIOException();
        };
    assertThrows(CancellationException.class, () -> context.run(read));
    assertFalse(Thread.interrupted());
  }

  @Test
  void anEarlierInterruptSurvives() throws InterruptedException {
    Thread.currentThread().interrupt();
    context.run(context::cancel);
    assertTrue(Thread.interrupted());
  }

  @Test
  void aGoroutinesCancelSurvives() throws InterruptedException {
    Chan<Goroutine> self = Chan.buffered(1);
    var survived = new AtomicBoolean();
    var goroutine =
        Go.spawn(
            () -> {
              Goroutine me = self.receive();
              context.run(
                  () -> {
                    context.cancel();
                    me.cancel();
                  });
              survived.set(Thread.interrupted());
            });
    self.send(goroutine);
    goroutine.join();
    assertTrue(survived.get());
  }

  @Test
  void anInnerCallKeepsTheOuterOnesInterruptAndBothEndClean() throws InterruptedException {
    var inner = context.withCancel();
    context.run(
        () -> {
          inner.run(context::cancel);
          assertTrue(Thread.currentThread().isInterrupted());
        });
    assertFalse(Thread.interrupted());
  }

  @Test
  void anInnerCallsEndDoesNotDisturbTheOuter() throws InterruptedException {
    var inner = context.withCancel();
    context.run(
        () -> {
          inner.run(inner::cancel);
          assertFalse(Thread.interrupted());
        });
  }

  @Test
  void anEarlierInterruptSurvivesOnlyUntilItIsConsumed() throws InterruptedException {
    var first = context.withCancel();
    var second = context.withCancel();
    context.run(
        () -> {
          Thread.currentThread().interrupt();
          first.run(first::cancel);
          assertTrue(Thread.interrupted());
          second.run(second::cancel);
          assertFalse(Thread.interrupted());
        });
  }

  @Test
  void deadlinesThatRaceReceivesLoseNoElementAndLeakNoInterrupt() throws InterruptedException {
    int count = 3_000;
    Chan<Integer> numbers = Chan.unbuffered();
    Go.spawn(
        () -> {
          for (int i = 0; i < count; i++) {
            Go.sleep(Duration.ofNanos(i % 50 * 1_000L));
            numbers.send(i);
          }
        });
    Go.scheduler()
        .run(
            () -> {
              var random = new SplittableRandom(1);
              for (int expected = 0; expected < count; ) {
                try (var timed = context.withTimeout(Duration.ofNanos(random.nextInt(60_000)))) {
                  assertEquals(expected, timed.call(numbers::receive));
                  expected++;
                } catch (DeadlineExceededException unused) {
                  // Ask again.
                }
                assertFalse(Thread.interrupted());
              }
            });
  }
}
