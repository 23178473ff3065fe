package io.gmp.context;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A call takes back its context's interrupt, and nobody else's. */
class OutsideInterruptTest {
  private final CancelContext context = Context.background().withCancel();

  private static void block() throws InterruptedException {
    Thread.sleep(Duration.ofDays(1));
  }

  /** Runs {@code action} on another thread, and leaves the caller's flag alone. */
  private static void elsewhere(Runnable action) {
    Thread other = Thread.ofPlatform().start(action);
    while (other.isAlive()) {
      Thread.onSpinWait();
    }
  }

  private static void interruptFromOutside() {
    elsewhere(Thread.currentThread()::interrupt);
  }

  /** Returns the flag after a call that {@link #context} ends. */
  private boolean flagAfter(boolean goroutine, Context.Action<Exception> action) throws Exception {
    var task =
        new FutureTask<>(
            () -> {
              assertThrows(CancellationException.class, () -> context.run(action));
              return Thread.interrupted();
            });
    ThreadFactory threads =
        goroutine ? Go.scheduler().threadFactory() : Thread.ofPlatform().factory();
    threads.newThread(task).start();
    return task.get();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneThatIsConsumedBeforeTheContextEndsIsKept(boolean goroutine) throws Exception {
    assertTrue(
        flagAfter(
            goroutine,
            () -> {
              try {
                interruptFromOutside();
                block();
              } finally {
                elsewhere(context::cancel);
              }
            }));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneThatFindsTheContextsInterruptPendingIsKept(boolean goroutine) throws Exception {
    assertTrue(
        flagAfter(
            goroutine,
            () -> {
              elsewhere(context::cancel);
              interruptFromOutside();
              block();
            }));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theContextsOwnIsTakenBackThoughTheCallRestoresIt(boolean goroutine) throws Exception {
    assertFalse(
        flagAfter(
            goroutine,
            () -> {
              try {
                elsewhere(context::cancel);
                block();
              } finally {
                Thread.currentThread().interrupt();
              }
            }));
  }

  @Test
  void oneDuringTheCleanUpIsKeptAfterChannelIoToo() throws Exception {
    Pipe pipe = Pipe.open();
    try (var sink = pipe.sink();
        var source = pipe.source()) {
      sink.write(ByteBuffer.allocate(1));
      assertTrue(
          flagAfter(
              true,
              () -> {
                source.read(ByteBuffer.allocate(1));
                try {
                  elsewhere(context::cancel);
                  block();
                } finally {
                  interruptFromOutside();
                }
              }));
    }
  }

  @Test
  void oneInterruptStopsAWorkerWhoseCallsKeepTimingOut() throws InterruptedException {
    var random = new SplittableRandom(1);
    for (int round = 0; round < 300; round++) {
      var timeouts = new AtomicInteger();
      Thread worker = Go.scheduler().threadFactory().newThread(() -> retry(timeouts));
      worker.start();
      Await.until(() -> timeouts.get() > 0);
      LockSupport.parkNanos(random.nextInt(100_000));
      worker.interrupt();
      worker.join();
    }
  }

  private void retry(AtomicInteger timeouts) {
    while (!Thread.currentThread().isInterrupted()) {
      try (var timed = context.withTimeout(Duration.ofNanos(20_000))) {
        timed.run(() -> Go.sleep(Duration.ofDays(1)));
      } catch (DeadlineExceededException e) {
        timeouts.incrementAndGet();
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  @Test
  void theDocumentedFlagsAreEnoughWithoutJdkUnsupported() throws Exception {
    assertEquals(
        ChildProgram.Result.success("true"),
        ChildProgram.run(
            Opened.class,
            "--limit-modules=java.base,java.management",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/jdk.internal.vm=ALL-UNNAMED"));
  }

  static final class Opened {
    public static void main(String[] args) throws Exception {
      var test = new OutsideInterruptTest();
      test.oneThatFindsTheContextsInterruptPendingIsKept(true);
      System.out.println(test.context.isDone());
    }
  }
}
