package io.gmp;

import static java.time.Duration.ofHours;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.chan.Chan;
import io.gmp.sim.Simulation;
import io.gmp.time.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** {@link Task#awaitFor} and {@link Task#toCompletableFuture}. */
@SuppressWarnings("FutureReturnValueIgnored")
class TaskFutureTest {
  private final Chan<Integer> input = Chan.unbuffered();

  @Test
  void awaitForTimesOutOnTheSimulatedClockAndTheTaskGoesOn() throws Exception {
    Simulation.run(
        () -> {
          long start = Time.nanoTime();
          Task<Object> task = Go.async(() -> Time.after(ofHours(3)).receive());
          assertThrows(TimeoutException.class, () -> task.awaitFor(ofHours(1)));
          assertEquals(ofHours(1).toNanos(), Time.nanoTime() - start);
          assertNotNull(task.awaitFor(ofHours(5)));
          assertNotNull(task.awaitFor(Duration.ZERO));
        });
  }

  @Test
  void awaitForFailsAsAwaitDoes() {
    Task<Object> late =
        Go.async(
            () -> {
              throw new TimeoutException("the task's own");
            });
    var wrapped = assertThrows(CompletionException.class, () -> late.awaitFor(ofHours(1)));
    assertEquals("the task's own", wrapped.getCause().getMessage());
    Task<Integer> waiting = Go.async(input::receive);
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, () -> waiting.awaitFor(ofHours(1)));
    assertTrue(waiting.cancel(true));
    assertThrows(CancellationException.class, () -> waiting.awaitFor(ofHours(1)));
  }

  @Test
  void stagesRunInGoroutinesOfTheTasksSchedulerAndMayBlock() throws Exception {
    try (var scheduler = Schedulers.cooperative().name("orders").build()) {
      Task<Integer> task = scheduler.async(input::receive);
      var both = new CountDownLatch(2);
      var names = Chan.<String>buffered(2);
      for (int i = 0; i < 2; i++) {
        Body stage =
            () -> {
              both.countDown();
              both.await();
              names.send(Go.scheduler().name() + task.await());
            };
        task.toCompletableFuture().thenRun(stage);
      }
      assertEquals(1, scheduler.numGoroutine());
      input.send(7);
      assertEquals("orders7", names.receive());
      assertEquals("orders7", names.receive());
      assertEquals(7, task.toCompletableFuture().getNow(0));
    }
  }

  @Test
  void aFailureIsTheCause() throws Exception {
    var failure = new IOException();
    Task<Object> task =
        Go.async(
            () -> {
              input.receive();
              throw failure;
            });
    CompletableFuture<Object> future = task.toCompletableFuture();
    input.send(1);
    assertSame(failure, assertThrows(ExecutionException.class, future::get).getCause());
  }

  @Test
  void aCancelPassesBothWaysAndNoOtherCompletionDoes() throws Exception {
    var interrupted = new CountDownLatch(1);
    Task<Object> task =
        Go.async(
            () -> {
              input.send(0);
              assertThrows(InterruptedException.class, input::receive);
              interrupted.countDown();
              return null;
            });
    input.receive();
    CompletableFuture<Object> other = task.toCompletableFuture();
    CompletableFuture<Object> completed = task.toCompletableFuture();
    completed.complete("mine");
    assertFalse(completed.cancel(true));
    assertFalse(task.isDone() || other.isDone());
    assertTrue(task.toCompletableFuture().cancel(true));
    assertTrue(task.isCancelled() && other.isCancelled());
    interrupted.await();
  }

  @Test
  void aTaskThatACloseEndsStillCompletesItsFuture() {
    CompletableFuture<Integer> future;
    try (var scheduler = Scheduler.builder().build()) {
      future = scheduler.async(input::receive).toCompletableFuture();
    }
    var thrown = assertThrows(ExecutionException.class, future::get);
    assertInstanceOf(InterruptedException.class, thrown.getCause());
  }

  @Test
  void theFutureAgreesWithTheTaskInEverySchedule() throws Exception {
    Simulation.explore(
        100,
        () -> {
          Task<Integer> task = Go.async(() -> 1);
          Go.spawn(() -> task.cancel(false));
          Integer result = task.toCompletableFuture().exceptionally(failure -> 0).get();
          assertEquals(task.isCancelled() ? 0 : 1, result);
        });
  }
}
