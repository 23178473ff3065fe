package io.gmp;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gmp.testing.Await;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/**
 * The Javadoc of ExecutorService and Future, clause by clause, on gmp and on the JDK's executor.
 */
class ExecutorContractTest {
  @Nested
  class Goroutines extends Contract {
    private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();

    @Override
    ExecutorService create() {
      return scheduler.newExecutor();
    }

    @Override
    void dispose() {
      scheduler.close();
    }

    @Override
    void awaitEndOfTask(Thread thread) {
      Await.until(() -> scheduler.numGoroutine() == 1);
    }
  }

  @Nested
  class VirtualThreads extends Contract {
    @Override
    ExecutorService create() {
      return Executors.newVirtualThreadPerTaskExecutor();
    }

    @Override
    boolean tracksCancelledTasks() {
      return Runtime.version().feature() >= 25;
    }
  }

  /** A task that waits to be released, and records an interrupt. */
  private static final class Blocker implements Callable<String> {
    final CountDownLatch started = new CountDownLatch(1);
    final CountDownLatch release = new CountDownLatch(1);
    final CountDownLatch interrupted = new CountDownLatch(1);

    @Override
    public String call() throws InterruptedException {
      started.countDown();
      try {
        release.await();
        return "released";
      } catch (InterruptedException e) {
        interrupted.countDown();
        throw e;
      }
    }
  }

  abstract static class Contract {
    private final Blocker blocker = new Blocker();
    private final IOException failure = new IOException("failed");
    private final Callable<String> failing =
        () -> {
          throw failure;
        };
    private ExecutorService executor;

    abstract ExecutorService create();

    /** JDK 21's own executor forgets a task that is cancelled while it runs. */
    boolean tracksCancelledTasks() {
      return true;
    }

    void dispose() {}

    /** Waits until the only other task, which ran on {@code thread}, has ended. */
    void awaitEndOfTask(Thread thread) throws InterruptedException {
      thread.join();
    }

    @BeforeEach
    void open() {
      executor = create();
    }

    @AfterEach
    void close() {
      Thread.interrupted();
      executor.shutdownNow();
      executor.close();
      dispose();
    }

    private Future<String> startBlocker() throws InterruptedException {
      Future<String> future = executor.submit(blocker);
      blocker.started.await();
      return future;
    }

    private void interruptMeOnceBlockerRuns() {
      Thread me = Thread.currentThread();
      executor.execute(
          (Body)
              () -> {
                blocker.started.await();
                me.interrupt();
              });
    }

    @Test
    void executeRunsOnAnotherThread() throws Exception {
      Thread me = Thread.currentThread();
      var elsewhere = new AtomicInteger();
      executor.execute(() -> elsewhere.set(Thread.currentThread().equals(me) ? 1 : 2));
      executor.close();
      assertEquals(2, elsewhere.get());
    }

    @Test
    void submitGivesTheResult() throws Exception {
      var runs = new AtomicInteger();
      Runnable count = runs::incrementAndGet;
      assertNull(executor.submit(count).get());
      assertEquals("given", executor.submit(count, "given").get());
      assertEquals(2, runs.get());
      Future<String> future = executor.submit(() -> "computed");
      assertEquals("computed", future.get(Long.MAX_VALUE, DAYS));
      assertEquals(Future.State.SUCCESS, future.state());
      assertEquals("computed", future.resultNow());
      assertThrows(IllegalStateException.class, future::exceptionNow);
      assertFalse(future.cancel(true));
      assertFalse(future.isCancelled());
    }

    @Test
    void aFailureIsTheCauseOfAnExecutionException() {
      Future<String> future = executor.submit(failing);
      assertSame(failure, assertThrows(ExecutionException.class, future::get).getCause());
      assertEquals(Future.State.FAILED, future.state());
      assertSame(failure, future.exceptionNow());
      assertThrows(IllegalStateException.class, future::resultNow);
    }

    @Test
    void aTaskThatThrowsCancellationHasFailedAndIsNotCancelled() {
      var thrown = new CancellationException();
      Future<?> future =
          executor.submit(
              () -> {
                throw thrown;
              });
      assertSame(thrown, assertThrows(ExecutionException.class, future::get).getCause());
      assertEquals(Future.State.FAILED, future.state());
    }

    @Test
    void nullsAreRefused() {
      List<Callable<String>> withNull = Arrays.asList(blocker, null);
      for (Executable call :
          List.<Executable>of(
              () -> executor.execute(null),
              () -> executor.submit((Runnable) null).get(),
              () -> executor.submit((Callable<?>) null).get(),
              () -> executor.submit(null, "result").get(),
              () -> executor.invokeAll(null),
              () -> executor.invokeAll(withNull),
              () -> executor.invokeAll(withNull, 1, DAYS),
              () -> executor.invokeAll(List.of(blocker), 1, null),
              () -> executor.invokeAny(null),
              () -> executor.invokeAny(withNull),
              () -> executor.invokeAny(List.of(blocker), 1, null),
              () -> executor.awaitTermination(1, null))) {
        assertThrows(NullPointerException.class, call);
      }
      executor.close(); // No blocker was left running.
    }

    @Test
    void aTimeoutOrAnInterruptOfGetLeavesTheTaskRunning() throws Exception {
      Future<String> future = startBlocker();
      assertThrows(TimeoutException.class, () -> future.get(1, MILLISECONDS));
      assertThrows(TimeoutException.class, () -> future.get(Long.MIN_VALUE, NANOSECONDS));
      Thread.currentThread().interrupt();
      assertThrows(InterruptedException.class, future::get);
      assertFalse(Thread.interrupted());
      assertEquals(Future.State.RUNNING, future.state());
      blocker.release.countDown();
      assertEquals("released", future.get());
    }

    @Test
    void cancelWithInterruptInterrupts() throws Exception {
      Future<String> future = startBlocker();
      assertTrue(future.cancel(true));
      assertTrue(future.isDone() && future.isCancelled());
      assertEquals(Future.State.CANCELLED, future.state());
      assertThrows(CancellationException.class, future::get);
      blocker.interrupted.await();
    }

    @Test
    void cancelWithoutInterruptLetsTheTaskRunOnAndTerminationWaitsForIt() throws Exception {
      assumeTrue(tracksCancelledTasks());
      Future<String> future = startBlocker();
      assertTrue(future.cancel(false));
      assertThrows(CancellationException.class, future::get);
      executor.shutdown();
      assertFalse(executor.awaitTermination(1, MILLISECONDS));
      blocker.release.countDown();
      assertTrue(executor.awaitTermination(1, DAYS));
      assertEquals(1, blocker.interrupted.getCount());
    }

    @Test
    void shutdownNowStillInterruptsATaskThatWasCancelledGently() throws Exception {
      assumeTrue(tracksCancelledTasks());
      assertTrue(startBlocker().cancel(false));
      executor.shutdownNow();
      blocker.interrupted.await();
    }

    @Test
    void invokeAllWaitsForAllAndKeepsOrder() throws Exception {
      Callable<String> releasing =
          () -> {
            blocker.release.countDown();
            return "last";
          };
      List<Future<String>> futures = executor.invokeAll(List.of(blocker, failing, releasing));
      assertEquals("released", futures.get(0).resultNow());
      assertSame(failure, futures.get(1).exceptionNow());
      assertEquals("last", futures.get(2).resultNow());
      assertEquals(List.of(), executor.invokeAll(List.<Callable<String>>of()));
    }

    @Test
    void timedInvokeAllCancelsWhatIsLate() throws Exception {
      assertEquals("ok", executor.invokeAll(List.of(() -> "ok"), 1, DAYS).getFirst().resultNow());
      var futures = executor.invokeAll(List.of(blocker, blocker), 2, MILLISECONDS);
      assertEquals(List.of(true, true), futures.stream().map(Future::isCancelled).toList());
      executor.close();
    }

    @Test
    void interruptedInvokeAllCancelsItsTasks() throws Exception {
      interruptMeOnceBlockerRuns();
      assertThrows(InterruptedException.class, () -> executor.invokeAll(List.of(blocker)));
      blocker.interrupted.await();
    }

    @Test
    void invokeAnyGivesASuccessAndCancelsTheRest() throws Exception {
      Callable<String> winner =
          () -> {
            blocker.started.await();
            return "winner";
          };
      assertEquals("winner", executor.invokeAny(List.of(failing, blocker, winner)));
      blocker.interrupted.await();
      assertNull(executor.invokeAny(List.<Callable<String>>of(() -> null), 1, DAYS));
    }

    @Test
    void invokeAnyFailsIfAllDoOrThereAreNone() {
      var thrown =
          assertThrows(
              ExecutionException.class, () -> executor.invokeAny(List.of(failing, failing)));
      assertSame(failure, thrown.getCause());
      assertThrows(IllegalArgumentException.class, () -> executor.invokeAny(List.of()));
    }

    @Test
    void invokeAnyReportsTheFirstFailure() {
      var firstThread = new CompletableFuture<Thread>();
      Callable<String> first =
          () -> {
            firstThread.complete(Thread.currentThread());
            throw failure;
          };
      Callable<String> consequence =
          () -> {
            awaitEndOfTask(firstThread.get());
            throw new IllegalStateException("a consequence");
          };
      var thrown =
          assertThrows(
              ExecutionException.class, () -> executor.invokeAny(List.of(consequence, first)));
      assertSame(failure, thrown.getCause());
    }

    @Test
    void invokeAnyHeedsAnInterruptThoughATaskHasSucceeded() {
      List<Callable<String>> quick = Collections.nCopies(2_000, () -> "quick");
      for (int i = 0; i < 20; i++) {
        Thread.currentThread().interrupt();
        assertThrows(InterruptedException.class, () -> executor.invokeAny(quick));
      }
    }

    @Test
    void aFinishedFutureIgnoresAnInterruptAndKeepsIt() throws Exception {
      Future<String> future = executor.submit(() -> "done");
      executor.close();
      Thread.currentThread().interrupt();
      assertEquals("done", future.get());
      assertEquals("done", future.get(0, DAYS));
      assertEquals(Future.State.SUCCESS, future.state());
      assertTrue(executor.awaitTermination(0, DAYS));
      assertThrows(NullPointerException.class, () -> future.get(0, null));
      assertTrue(Thread.interrupted());
    }

    @Test
    void anUnfinishedFutureHeedsAnInterruptBeforeATimeoutAndIsCancelledOnce() throws Exception {
      Future<String> future = startBlocker();
      Thread.currentThread().interrupt();
      assertThrows(InterruptedException.class, () -> future.get(0, DAYS));
      assertThrows(IllegalStateException.class, future::resultNow);
      assertThrows(IllegalStateException.class, future::exceptionNow);
      assertTrue(future.cancel(false));
      assertFalse(future.cancel(true));
      assertThrows(IllegalStateException.class, future::exceptionNow);
      assertThrows(CancellationException.class, () -> future.get(0, DAYS));
    }

    @Test
    void aFuturesTextGivesItsState() throws Exception {
      Future<String> blocked = startBlocker();
      assertTrue(blocked.toString().contains("[Not completed"), blocked::toString);
      blocked.cancel(true);
      List<Future<String>> ended = executor.invokeAll(List.of(() -> "", failing));
      assertTrue(blocked.toString().endsWith("[Cancelled]"));
      assertTrue(ended.get(0).toString().endsWith("[Completed normally]"));
      assertTrue(ended.get(1).toString().endsWith("[Completed exceptionally: " + failure + "]"));
    }

    @Test
    void timedInvokeAnyCancelsItsTasks() {
      assertThrows(
          TimeoutException.class,
          () -> executor.invokeAny(List.of(failing, blocker), 2, MILLISECONDS));
      executor.close();
    }

    @Test
    void interruptedInvokeAnyCancelsItsTasks() throws Exception {
      interruptMeOnceBlockerRuns();
      assertThrows(InterruptedException.class, () -> executor.invokeAny(List.of(blocker)));
      blocker.interrupted.await();
    }

    @Test
    void shutdownFinishesOldTasksAndRefusesNewOnes() throws Exception {
      Future<String> future = startBlocker();
      assertFalse(executor.isShutdown());
      executor.shutdown();
      executor.shutdown();
      assertTrue(executor.isShutdown());
      assertFalse(executor.isTerminated());
      for (Executable call :
          List.<Executable>of(
              () -> executor.execute(() -> {}),
              () -> executor.submit(failing).get(),
              () -> executor.invokeAll(List.of(failing)),
              () -> executor.invokeAll(List.of(failing), 1, DAYS),
              () -> executor.invokeAny(List.of(failing)))) {
        assertThrows(RejectedExecutionException.class, call);
      }
      blocker.release.countDown();
      assertTrue(executor.awaitTermination(1, DAYS));
      assertTrue(executor.isTerminated());
      assertEquals("released", future.resultNow());
    }

    @Test
    void anIdleExecutorTerminatesOnlyAtItsShutdown() throws Exception {
      assertFalse(executor.isTerminated());
      assertFalse(executor.awaitTermination(1, MILLISECONDS));
      Thread.currentThread().interrupt();
      assertThrows(InterruptedException.class, () -> executor.awaitTermination(1, DAYS));
      executor.shutdown();
      assertTrue(executor.awaitTermination(0, DAYS));
    }

    @Test
    void shutdownNowInterruptsEveryTaskAndLosesNone() throws Exception {
      List<Future<String>> futures = new ArrayList<>();
      for (int i = 0; i < 300; i++) {
        futures.add(executor.submit(blocker));
      }
      assertEquals(List.of(), executor.shutdownNow());
      assertTrue(executor.awaitTermination(1, DAYS));
      for (Future<String> future : futures) {
        assertEquals(InterruptedException.class, future.exceptionNow().getClass());
      }
    }

    @Test
    void interruptedCloseStopsTheTasksWaitsForThemAndKeepsTheFlag() throws Exception {
      Future<String> future = startBlocker();
      Thread.currentThread().interrupt();
      executor.close();
      assertTrue(Thread.interrupted());
      assertTrue(executor.isTerminated() && future.isDone());
      assertEquals(0, blocker.interrupted.getCount());
    }

    @Test
    void aSubmissionThatRacesTheShutdownRunsOrIsRefused() throws Exception {
      for (int round = 0; round < 20; round++) {
        ExecutorService racing = create();
        var ran = new AtomicInteger();
        Future<Integer> accepted =
            executor.submit(
                () -> {
                  int count = 0;
                  try {
                    for (; count < 2_000; count++) {
                      racing.execute(ran::incrementAndGet);
                    }
                  } catch (RejectedExecutionException e) {
                    assertTrue(racing.isShutdown());
                  }
                  return count;
                });
        Await.until(() -> ran.get() > 0);
        racing.close();
        int ranByClose = ran.get();
        assertEquals(accepted.get(), ranByClose);
      }
    }

    @Test
    void aCompletionServiceWorksOnIt() throws Exception {
      var service = new ExecutorCompletionService<String>(executor);
      var go = new Semaphore(0);
      Future<String> slow = service.submit(go::acquireUninterruptibly, "slow");
      Future<String> quick = service.submit(() -> "quick");
      assertSame(quick, service.take());
      go.release();
      assertSame(slow, service.take());
    }
  }
}
