package io.gmp;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.chan.Chan;
import io.gmp.testing.Garbage;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What {@link Scheduler#newExecutor} promises beyond {@link ExecutorContractTest}. */
class ExecutorTest {
  private final Chan<Throwable> panics = Chan.buffered(10);
  private final Scheduler scheduler =
      Schedulers.cooperative().onPanic((unused, failure) -> panics.trySend(failure)).build();
  private final ExecutorService executor = scheduler.newExecutor();

  @AfterEach
  void close() {
    scheduler.close();
    assertEquals(0, panics.size());
  }

  @Test
  void itsShutdownTouchesOnlyItsOwnTasks() throws Exception {
    var release = new CountDownLatch(1);
    Callable<Boolean> bystander = () -> release.await(1, HOURS);
    ExecutorService other = scheduler.newExecutor();
    var bystanders = new ArrayList<>(List.of(other.submit(bystander), scheduler.async(bystander)));
    executor.submit(() -> bystanders.add(Go.async(bystander))).get();
    Future<Boolean> own = executor.submit(bystander);

    assertEquals(List.of(), executor.shutdownNow());
    assertTrue(executor.awaitTermination(1, HOURS));
    assertInstanceOf(InterruptedException.class, own.exceptionNow());
    assertSame(scheduler, other.submit(Go::scheduler).get());
    release.countDown();
    for (Future<Boolean> future : bystanders) {
      assertTrue(future.get());
    }
  }

  @Test
  void aFailureIsAPanicOnlyWithoutAFuture() throws InterruptedException {
    var failure = new IllegalStateException();
    Runnable failing =
        () -> {
          throw failure;
        };
    assertThrows(ExecutionException.class, executor.submit(failing)::get);
    executor.execute(failing);
    assertSame(failure, panics.receive());
  }

  @Test
  void aTaskCancelledBeforeItStartsNeverRuns() throws InterruptedException {
    var runs = new AtomicInteger();
    scheduler.run(
        () -> {
          assertTrue(executor.submit(runs::incrementAndGet).cancel(false));
          assertTrue(executor.submit(runs::incrementAndGet).cancel(true));
          executor.close();
        });
    assertEquals(0, runs.get());
  }

  @Test
  void aTaskCannotCloseItsOwnExecutorButMayCloseAnother() throws Exception {
    var thrown = assertThrows(ExecutionException.class, executor.submit(executor::close)::get);
    assertInstanceOf(IllegalStateException.class, thrown.getCause());
    assertFalse(executor.isShutdown());
    ExecutorService other = scheduler.newExecutor();
    executor.submit(other::close).get();
    assertTrue(other.isTerminated());
  }

  @Test
  void aClosedSchedulerInterruptsTasksAndRefusesMoreAndTheExecutorStillTerminates() {
    Future<Boolean> waiting = executor.submit(() -> new CountDownLatch(1).await(1, HOURS));
    executor.execute((Body) () -> Go.sleep(Duration.ofHours(1)));
    scheduler.close();
    assertInstanceOf(InterruptedException.class, waiting.exceptionNow());
    assertThrows(RejectedExecutionException.class, () -> executor.execute(() -> {}));
    assertThrows(RejectedExecutionException.class, () -> executor.invokeAny(List.of(() -> 1)));
    executor.shutdown();
    assertTrue(executor.isTerminated());
  }

  @Test
  void itKeepsNoFinishedTaskEvenBesideALiveOne() throws Exception {

    Future<?> live = executor.submit(() -> new CountDownLatch(1).await(1, HOURS));
    var result = new WeakReference<>(executor.submit(Object::new).get());
    executor.submit(() -> {}).get(); // An idle M may still refer to its last goroutine.
    Garbage.awaitCollected(result);
    assertFalse(live.isDone());
  }
}
