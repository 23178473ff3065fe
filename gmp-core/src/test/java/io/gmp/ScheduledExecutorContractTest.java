package io.gmp;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.testing.Await;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** The Javadoc of ScheduledExecutorService, on gmp and on the JDK's executor. */
@SuppressWarnings({"FutureReturnValueIgnored", "UnnecessaryLambda"})
class ScheduledExecutorContractTest {
  private static final Runnable NOTHING = () -> {};

  @Nested
  class Goroutines extends Contract {
    private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();

    @Override
    ScheduledExecutorService create() {
      return scheduler.newScheduledExecutor();
    }

    @Override
    void dispose() {
      scheduler.close();
    }
  }

  @Nested
  class ThreadPool extends Contract {
    @Override
    ScheduledExecutorService create() {
      return new ScheduledThreadPoolExecutor(4);
    }
  }

  abstract static class Contract {
    private final AtomicInteger runs = new AtomicInteger();
    private final CountDownLatch started = new CountDownLatch(1);
    private final CountDownLatch release = new CountDownLatch(1);
    private final CountDownLatch interrupted = new CountDownLatch(1);
    private ScheduledExecutorService executor;

    abstract ScheduledExecutorService create();

    void dispose() {}

    @BeforeEach
    void open() {
      executor = create();
    }

    @AfterEach
    void shutDown() throws Exception {
      executor.shutdownNow();
      assertTrue(executor.awaitTermination(1, DAYS));
      dispose();
    }

    private void block() {
      runs.incrementAndGet();
      started.countDown();
      try {
        release.await();
      } catch (InterruptedException e) {
        interrupted.countDown();
      }
    }

    @Test
    void aTaskIsNeverEarly() throws Exception {
      long start = System.nanoTime();
      ScheduledFuture<Long> future = executor.schedule(System::nanoTime, 20, MILLISECONDS);
      assertTrue(future.get() - start >= MILLISECONDS.toNanos(20));
      assertTrue(future.getDelay(NANOSECONDS) <= 0);
      assertFalse(future.cancel(true));
    }

    @Test
    void aDelayOfZeroOrLessMeansNow() throws Exception {
      assertNull(executor.schedule(NOTHING, 0, DAYS).get());
      assertEquals(1, executor.schedule(() -> 1, Long.MIN_VALUE, DAYS).get());
      assertEquals(2, executor.submit(() -> 2).get());
    }

    @Test
    void aFailureGoesToTheFuture() {
      var failure = new IOException();
      Callable<Object> failing =
          () -> {
            throw failure;
          };
      ScheduledFuture<Object> future = executor.schedule(failing, 1, MILLISECONDS);
      assertSame(failure, assertThrows(ExecutionException.class, future::get).getCause());
    }

    @Test
    void futuresAreOrderedByTheirDelays() {
      ScheduledFuture<?> never = executor.schedule(NOTHING, Long.MAX_VALUE, DAYS);
      ScheduledFuture<?> soon = executor.schedule(NOTHING, 2, HOURS);
      assertEquals(1, soon.getDelay(HOURS));
      assertTrue(never.getDelay(DAYS) > 36_500);
      assertTrue(soon.compareTo(never) < 0 && never.compareTo(soon) > 0);
      assertFalse(((RunnableScheduledFuture<?>) soon).isPeriodic());
    }

    @Test
    void aWaitCanTimeOutOrBeInterrupted() {
      ScheduledFuture<?> future = executor.schedule(NOTHING, 1, DAYS);
      assertThrows(TimeoutException.class, () -> future.get(1, MILLISECONDS));
      Thread.currentThread().interrupt();
      assertThrows(InterruptedException.class, future::get);
      assertFalse(future.isDone());
    }

    @Test
    void aCancelledTaskNeverRunsAndDoesNotDelayTheEnd() {
      ScheduledFuture<?> future = executor.schedule(runs::incrementAndGet, Long.MAX_VALUE, DAYS);
      assertTrue(future.cancel(false));
      assertTrue(future.isCancelled() && future.isDone());
      assertThrows(CancellationException.class, future::get);
      executor.close();
      assertEquals(0, runs.get());
    }

    @Test
    void aCancelInterruptsOnlyIfAsked() throws Exception {
      ScheduledFuture<?> future = executor.scheduleAtFixedRate(this::block, 0, 1, NANOSECONDS);
      started.await();
      assertTrue(future.cancel(false));
      executor.shutdown();
      assertFalse(executor.awaitTermination(5, MILLISECONDS));
      release.countDown();
      executor.close();
      assertEquals(1, interrupted.getCount());
      assertEquals(1, runs.get());
    }

    @Test
    void aCancelCanInterrupt() throws Exception {
      ScheduledFuture<?> future = executor.schedule(this::block, 1, MILLISECONDS);
      started.await();
      assertTrue(future.cancel(true));
      interrupted.await();
    }

    @Test
    void lateRunsNeverOverlapAndAFailureEndsThem() {
      int[] unguarded = {0};
      Runnable task =
          () -> {
            int seen = unguarded[0];
            Go.gosched();
            unguarded[0] = seen + 1;
            if (runs.incrementAndGet() == 500) {
              throw new ArithmeticException();
            }
          };
      ScheduledFuture<?> future = executor.scheduleAtFixedRate(task, 0, 1, NANOSECONDS);
      var thrown = assertThrows(ExecutionException.class, future::get);
      assertInstanceOf(ArithmeticException.class, thrown.getCause());
      executor.close();
      assertEquals(500, unguarded[0]);
      assertEquals(500, runs.get());
    }

    @Test
    void aFixedDelayCountsFromTheEndOfARun() throws Exception {
      var second = new CompletableFuture<Long>();
      Runnable task =
          () -> {
            if (runs.get() == 0) {
              block();
            } else {
              second.complete(System.nanoTime());
            }
          };
      executor.scheduleWithFixedDelay(task, 0, 10, MILLISECONDS);
      started.await();
      executor.schedule(NOTHING, 10, MILLISECONDS).get();
      long released = System.nanoTime();
      release.countDown();
      assertTrue(second.get() - released >= MILLISECONDS.toNanos(10));
    }

    @Test
    void anEnormousPeriodDoesNotOverflow() throws Exception {
      ScheduledFuture<?> future =
          executor.scheduleAtFixedRate(runs::incrementAndGet, 0, Long.MAX_VALUE, DAYS);
      Await.until(() -> future.getDelay(DAYS) > 36_500);
      assertEquals(1, runs.get());
    }

    @Test
    void shutdownCancelsPeriodicTasksAndLetsDelayedOnesRun() throws Exception {
      ScheduledFuture<?> waiting = executor.scheduleAtFixedRate(NOTHING, 1, 1, DAYS);
      ScheduledFuture<?> running = executor.scheduleWithFixedDelay(this::block, 0, 1, DAYS);
      started.await();
      ScheduledFuture<Integer> delayed = executor.schedule(() -> 1, 20, MILLISECONDS);
      executor.shutdown();
      assertTrue(waiting.isCancelled());
      assertThrows(RejectedExecutionException.class, () -> executor.schedule(NOTHING, 0, DAYS));
      assertThrows(
          RejectedExecutionException.class,
          () -> executor.scheduleAtFixedRate(NOTHING, 0, 1, DAYS));
      assertFalse(running.isDone());
      release.countDown();
      assertTrue(executor.awaitTermination(1, DAYS));
      assertTrue(running.isCancelled());
      assertEquals(1, delayed.resultNow());
    }

    @Test
    void shutdownNowInterruptsAndReturnsWhatIsNotDue() throws Exception {
      ScheduledFuture<?> delayed = executor.schedule(NOTHING, 1, DAYS);
      ScheduledFuture<?> periodic = executor.scheduleAtFixedRate(NOTHING, 1, 1, DAYS);
      executor.schedule(this::block, 0, DAYS);
      started.await();
      List<Runnable> neverRun = executor.shutdownNow();
      assertEquals(Set.of(delayed, periodic), Set.copyOf(neverRun));
      assertFalse(delayed.isDone());
      interrupted.await();
      assertTrue(executor.awaitTermination(1, DAYS));
    }

    @Test
    void badArgumentsAreRefused() {
      assertThrows(NullPointerException.class, () -> executor.schedule((Runnable) null, 1, DAYS));
      assertThrows(
          NullPointerException.class, () -> executor.schedule((Callable<?>) null, 1, DAYS));
      assertThrows(NullPointerException.class, () -> executor.schedule(NOTHING, 1, null));
      assertThrows(
          IllegalArgumentException.class, () -> executor.scheduleAtFixedRate(NOTHING, 0, 0, DAYS));
      assertThrows(
          IllegalArgumentException.class,
          () -> executor.scheduleWithFixedDelay(NOTHING, 0, -1, DAYS));
      assertEquals(List.of(), executor.shutdownNow());
    }
  }
}
