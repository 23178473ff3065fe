package io.gmp;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.sim.Simulation;
import io.gmp.testing.Garbage;
import io.gmp.time.Time;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** What {@link Scheduler#newScheduledExecutor} promises beyond the JDK's contract. */
@SuppressWarnings("FutureReturnValueIgnored")
class ScheduledExecutorTest {
  @Test
  void runsFollowASimulationsClock() throws Exception {
    Simulation.explore(
        20,
        () -> {
          List<Long> rate = new ArrayList<>();
          List<Long> delay = new ArrayList<>();
          try (var executor = Go.scheduler().newScheduledExecutor()) {
            executor.scheduleAtFixedRate(slowAtFirst(rate), 5, 10, MINUTES);
            executor.scheduleWithFixedDelay(slowAtFirst(delay), 5, 10, MINUTES);
            Future<?> end = executor.schedule(() -> {}, 52, MINUTES);
            assertThrows(TimeoutException.class, () -> end.get(51, MINUTES));
            assertNull(end.get(1, HOURS));
          }
          assertEquals(List.of(5L, 30L, 30L, 35L, 45L), rate);
          assertEquals(List.of(5L, 40L, 50L), delay);
        });
  }

  /** Notes the minute of each run. The first takes 25 minutes. */
  private static Body slowAtFirst(List<Long> minutes) {
    long start = Time.nanoTime();
    return () -> {
      minutes.add(NANOSECONDS.toMinutes(Time.nanoTime() - start));
      Go.sleep(Duration.ofMinutes(minutes.size() == 1 ? 25 : 0));
    };
  }

  @Test
  void aPendingTaskIsNoGoroutineAndEndsWithItsScheduler() throws Exception {
    var scheduler = Scheduler.builder().build();
    var executor = scheduler.newScheduledExecutor();
    Future<?> delayed = executor.schedule(() -> {}, Long.MAX_VALUE, DAYS);
    Future<?> periodic = executor.scheduleAtFixedRate(() -> {}, 1, 1, DAYS);
    assertEquals(0, scheduler.numGoroutine());
    assertTrue(scheduler.close(Duration.ofDays(1)));
    assertTrue(delayed.isCancelled() && periodic.isCancelled());
    assertThrows(RejectedExecutionException.class, () -> executor.schedule(() -> {}, 0, DAYS));
    executor.shutdown();
    assertTrue(executor.isTerminated());
  }

  @Test
  void aPeriodicTaskDoesNotHoldUpAGracefulClose() throws Exception {
    var scheduler = Scheduler.builder().build();
    var ran = new CountDownLatch(3);
    Future<?> periodic =
        scheduler.newScheduledExecutor().scheduleAtFixedRate(ran::countDown, 0, 1, MILLISECONDS);
    ran.await();
    scheduler.spawn(() -> assertThrows(CancellationException.class, periodic::get));
    assertTrue(scheduler.close(Duration.ofDays(1)));
    assertTrue(periodic.isCancelled());
  }

  @Test
  void aResizeLosesNoTask() throws Exception {
    try (var scheduler = Scheduler.builder().maxProcs(8).build();
        var executor = scheduler.newScheduledExecutor()) {
      var ran = new CountDownLatch(1_000);
      for (int i = 0; i < 1_000; i++) {
        executor.execute(() -> executor.schedule(ran::countDown, 5, MILLISECONDS));
      }
      scheduler.maxProcs(1);
      ran.await();
    }
  }

  @Test
  void aCancelledTaskIsLetGoAtOnce() {
    try (var executor = Go.scheduler().newScheduledExecutor()) {
      Future<?> strong = executor.schedule(() -> {}, 1, DAYS);
      var future = new WeakReference<>(strong);
      strong.cancel(false);
      strong = null;
      Garbage.awaitCollected(future);
    }
  }

  @Test
  void everyRunHasWhatPropagateCapturedAtTheCall() throws Exception {
    var user = new ThreadLocal<String>();
    var builder =
        Scheduler.builder()
            .propagate(
                body -> {
                  String captured = user.get();
                  return () -> {
                    user.set(captured);
                    body.execute();
                  };
                });
    try (var scheduler = builder.build();
        var executor = scheduler.newScheduledExecutor()) {
      user.set("ada");
      var ran = new CountDownLatch(3);
      Runnable task =
          () -> {
            if ("ada".equals(user.get())) {
              ran.countDown();
            }
            user.remove();
          };
      executor.scheduleWithFixedDelay(task, 0, 1, NANOSECONDS);
      assertEquals("ada", executor.schedule(user::get, 0, DAYS).get());
      ran.await();
    }
  }

  @Test
  void exitAndWaitingForItselfFailTheTask() {
    try (var executor = Go.scheduler().newScheduledExecutor()) {
      var self = new CompletableFuture<Future<?>>();
      self.complete(executor.schedule(() -> self.get().get(), 0, DAYS));
      assertInstanceOf(IllegalStateException.class, failureOf(self.join()));
      assertInstanceOf(
          IllegalStateException.class, failureOf(executor.schedule(executor::close, 0, DAYS)));
      assertInstanceOf(
          CancellationException.class, failureOf(executor.schedule(Go::exit, 0, DAYS)));
    }
  }

  private static Throwable failureOf(Future<?> future) {
    return assertThrows(ExecutionException.class, future::get).getCause();
  }
}
