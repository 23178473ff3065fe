package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.testing.Await;
import io.gmp.testing.Logged;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Results and failures of awaited work. */
final class TaskTest {
  private final List<Throwable> panics = new CopyOnWriteArrayList<>();

  @AutoClose
  private final Scheduler scheduler =
      Schedulers.cooperative().onPanic((unused, failure) -> panics.add(failure)).build();

  @AfterEach
  void noFailureOfATaskIsAPanic() {
    scheduler.close();
    assertEquals(List.of(), panics);
  }

  @Test
  void givesItsResultAgainAndAgain() throws Exception {
    Task<String> task = scheduler.async(() -> "result");
    assertEquals("result", task.await());
    assertEquals("result", task.get());
    assertEquals("result", task.get(0, TimeUnit.SECONDS));
    assertEquals(Future.State.SUCCESS, task.state());
    assertFalse(task.cancel(true));
    assertEquals("result", task.resultNow());
    assertNull(scheduler.call(() -> null));
  }

  @Test
  void uncheckedFailuresAreRethrownAsTheyAre() {
    RuntimeException exception = new ArithmeticException();
    Error error = new LinkageError();
    Task<?> task = failWith(exception);
    assertSame(exception, assertThrows(RuntimeException.class, task::await));
    assertSame(exception, assertThrows(ExecutionException.class, task::get).getCause());
    assertSame(exception, task.exceptionNow());
    Body throwError =
        () -> {
          throw error;
        };
    assertSame(error, assertThrows(Error.class, () -> scheduler.run(throwError)));
  }

  @Test
  void checkedFailuresAreWrappedEvenAnInterruptedException() {
    for (Exception checked : List.of(new IOException(), new InterruptedException())) {
      Task<?> task = failWith(checked);
      assertSame(checked, assertThrows(CompletionException.class, task::await).getCause());
    }
  }

  @Test
  void exitCancelsATaskAndEndsARunQuietly() throws Exception {
    Task<?> task = scheduler.async(Executors.callable(Go::exit));
    assertThrows(CancellationException.class, task::await);
    scheduler.run(Go::exit);
  }

  @Test
  void aWaiterThatGivesUpLeavesTheTaskRunning() throws Exception {
    CompletableFuture<Integer> input = new CompletableFuture<>();
    Task<Integer> task = scheduler.async(input::get);
    assertThrows(TimeoutException.class, () -> task.get(1, TimeUnit.MILLISECONDS));
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, task::await);
    assertFalse(task.isDone());
    input.complete(7);
    assertEquals(7, task.await());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void cancelReleasesWaitersAtOnceAndInterruptsOnlyIfAsked(boolean interrupt) throws Exception {
    CountDownLatch started = new CountDownLatch(1);
    Semaphore release = new Semaphore(0);
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    Task<?> task =
        scheduler.async(
            () -> {
              started.countDown();
              release.acquireUninterruptibly();
              return interrupted.complete(Thread.interrupted());
            });
    Goroutine waiter = scheduler.spawn(() -> assertThrows(CancellationException.class, task::get));
    started.await();
    Await.parked(waiter);
    boolean first = task.cancel(interrupt);
    waiter.join();
    release.release();
    assertTrue(first && task.isCancelled() && task.isDone());
    assertFalse(task.cancel(interrupt));
    assertEquals(interrupt, interrupted.get());
    assertThrows(CancellationException.class, task::await);
  }

  @Test
  void aTaskCancelledBeforeItStartsNeverRuns() throws Exception {
    AtomicBoolean ran = new AtomicBoolean();
    try (Logged unused = new Logged();
        Scheduler oneThread = Schedulers.cooperative().maxThreads(1).build()) {
      assertTrue(oneThread.call(() -> Go.async(() -> ran.getAndSet(true)).cancel(false)));
    }
    assertFalse(ran.get());
  }

  @Test
  void anInterruptedRunCancelsItsGoroutine() {
    Thread caller = Thread.currentThread();
    Body interruptCaller =
        () -> {
          caller.interrupt();
          Go.sleep(Duration.ofDays(1));
        };
    assertThrows(InterruptedException.class, () -> scheduler.run(interruptCaller));
    Await.until(() -> scheduler.numGoroutine() == 0);
  }

  private Task<?> failWith(Exception failure) {
    return scheduler.async(
        () -> {
          throw failure;
        });
  }
}
