package io.gmp.apps;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.chan.Chan;
import io.gmp.sim.Simulation;
import io.gmp.time.Time;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import kotlin.coroutines.Continuation;
import kotlin.jvm.functions.Function2;
import kotlinx.coroutines.CoroutineScope;
import kotlinx.coroutines.CoroutineStart;
import kotlinx.coroutines.DelayKt;
import kotlinx.coroutines.ExecutorsKt;
import kotlinx.coroutines.GlobalScope;
import kotlinx.coroutines.TimeoutKt;
import kotlinx.coroutines.future.FutureKt;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Reactor and Kotlin's coroutines, on a scheduled executor with one P. */
class ScheduledLibrariesTest {
  private static final Duration SHORT = Duration.ofMillis(5);
  private static final Duration LONG = Duration.ofDays(1);

  private final Scheduler scheduler = Scheduler.builder().name("delays").maxProcs(1).build();
  private final ScheduledExecutorService executor = scheduler.newScheduledExecutor();

  /** A timer that a library's cancel had left behind would hold up the end. */
  @AfterEach
  void close() throws InterruptedException {
    executor.shutdown();
    assertTrue(executor.awaitTermination(1, TimeUnit.DAYS));
    scheduler.close();
  }

  @Test
  void reactorDelaysTicksAndTimesOut() {
    var reactor = Schedulers.fromExecutorService(executor);
    assertEquals("delays", Mono.delay(SHORT, reactor).map(_ -> Go.scheduler().name()).block());
    assertEquals(List.of(0L, 1L, 2L), Flux.interval(SHORT, reactor).take(3).collectList().block());
    var late = Mono.delay(LONG, reactor).timeout(SHORT, reactor).toFuture();
    assertInstanceOf(
        TimeoutException.class, assertThrows(ExecutionException.class, late::get).getCause());
  }

  @Test
  void reactorsCancelReachesATask() {
    Task<Object> task = scheduler.async(Chan.unbuffered()::receive);
    Mono.fromFuture(task.toCompletableFuture()).subscribe().dispose();
    assertTrue(task.isCancelled());
  }

  @Test
  void reactorFollowsASimulationsClock() throws Exception {
    Simulation.run(
        () -> {
          long start = Time.nanoTime();
          var virtual = Schedulers.fromExecutorService(Go.scheduler().newScheduledExecutor());
          Mono.delay(LONG, virtual).toFuture().get();
          assertEquals(LONG.toNanos(), Time.nanoTime() - start);
        });
  }

  /** Starts a coroutine. A Java lambda can suspend only in its last call. */
  private static <T> CompletableFuture<T> launch(
      ScheduledExecutorService executor,
      Function2<CoroutineScope, Continuation<? super T>, Object> block) {
    var dispatcher = ExecutorsKt.from(executor); // In Kotlin, executor.asCoroutineDispatcher().
    return FutureKt.future(GlobalScope.INSTANCE, dispatcher, CoroutineStart.DEFAULT, block);
  }

  @Test
  void aCoroutineTimesOutAndResumesInAGoroutine() throws Exception {
    Chan<Object> attached = Chan.unbuffered();
    var result =
        launch(
            executor,
            (_, outer) -> {
              attached.forEach(_ -> {});
              return TimeoutKt.withTimeoutOrNull(
                  SHORT.toMillis(), (_, inner) -> DelayKt.delay(LONG.toMillis(), inner), outer);
            });
    var resumedOn = result.thenApply(value -> value + " on " + Go.scheduler().name());
    attached.close();
    assertEquals("null on delays", resumedOn.get());
  }

  /** Kotlin's own timer thread would take a real day. */
  @Test
  void aCoroutinesDelayIsOnTheExecutorsTimers() throws Exception {
    Simulation.run(
        () -> {
          long start = Time.nanoTime();
          var virtual = Go.scheduler().newScheduledExecutor();
          launch(virtual, (_, next) -> DelayKt.delay(LONG.toMillis(), next)).get();
          assertEquals(LONG.toNanos(), Time.nanoTime() - start);
        });
  }
}
