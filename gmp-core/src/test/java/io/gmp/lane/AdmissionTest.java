package io.gmp.lane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.internal.sched.G;
import io.gmp.testing.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A lane's limit, and the queue at its door. */
final class AdmissionTest {
  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
  private final CountDownLatch release = new CountDownLatch(1);
  private final AtomicInteger ran = new AtomicInteger();

  @AfterEach
  void close() {
    release.countDown();
    scheduler.close();
  }

  /** Returns a lane whose one place is taken until {@link #release}. */
  private Lane full(Lane.Builder builder) {
    Lane lane = builder.limit(1).build();
    Await.parked(lane.spawn(release::await));
    return lane;
  }

  private static Throwable failureOf(Future<?> future) {
    return assertThrows(ExecutionException.class, future::get).getCause();
  }

  @Test
  void admitsOldestFirst() throws Exception {
    Lane lane = full(scheduler.lane("api"));
    ConcurrentLinkedQueue<Integer> order = new ConcurrentLinkedQueue<>();
    for (int i = 0; i < 100; i++) {
      int number = i;
      lane.spawn(() -> order.add(number));
    }
    assertEquals(100, lane.stats().waiting());
    assertEquals(1, lane.stats().goroutines());
    assertEquals(101, scheduler.numGoroutine());
    close();
    assertEquals(IntStream.range(0, 100).boxed().toList(), List.copyOf(order));
    assertEquals(0, lane.stats().waiting());
  }

  @Test
  void neverHasMoreInProgressThanItsLimit() throws Exception {
    Lane lane = scheduler.lane("api").limit(3).build();
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    List<Task<Integer>> tasks = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      Callable<Integer> work =
          () -> {
            most.accumulateAndGet(inside.incrementAndGet(), Math::max);
            Go.gosched();
            return inside.decrementAndGet();
          };
      tasks.add(i % 2 == 0 ? lane.async(work) : scheduler.async(() -> lane.call(work::call)));
    }
    for (Task<Integer> task : tasks) {
      task.get();
    }
    assertTrue(most.get() <= 3, most + " were in progress");
  }

  @Test
  void aGoroutineThatWaitsHasNoStack() {
    Lane lane = full(scheduler.lane("api"));
    for (int i = 0; i < 10_000; i++) {
      assertNull(((G) lane.spawn(ran::incrementAndGet)).stack());
    }
    close();
    assertEquals(10_000, ran.get());
  }

  @Test
  void everyWayInIsRefusedAtOnceBeyondMaxWaiting() {
    Lane lane = full(scheduler.lane("api").maxWaiting(1));
    lane.spawn(() -> {});
    ExecutorService executor = lane.newExecutor();
    Thread thread = lane.threadFactory().newThread(ran::incrementAndGet);
    Exception refusal =
        assertThrows(RejectedExecutionException.class, () -> lane.spawn(ran::incrementAndGet));
    assertEquals("lane \"api\" is full: 1 are in progress and 1 wait", refusal.getMessage());
    assertThrows(RejectedExecutionException.class, () -> lane.async(ran::incrementAndGet));
    assertThrows(RejectedExecutionException.class, () -> lane.call(ran::incrementAndGet));
    assertThrows(RejectedExecutionException.class, () -> executor.execute(ran::incrementAndGet));
    assertThrows(RejectedExecutionException.class, () -> executor.submit(ran::incrementAndGet));
    assertThrows(RejectedExecutionException.class, thread::start);
    assertInstanceOf(
        RejectedExecutionException.class,
        failureOf(scheduler.async(() -> lane.call(ran::incrementAndGet))));
    assertEquals(7, lane.stats().rejected());
    executor.close();
    close();
    assertEquals(0, ran.get());
  }

  @Test
  void maxWaitFailsThoseWhoHaveSomebodyToTell() throws Exception {
    Lane lane = full(scheduler.lane("api").maxWait(Duration.ofMillis(5)));
    ExecutorService executor = lane.newExecutor();
    AtomicInteger untimed = new AtomicInteger();
    lane.spawn(untimed::incrementAndGet);
    executor.execute(untimed::incrementAndGet);
    lane.threadFactory().newThread(untimed::incrementAndGet).start();
    for (Future<?> timed :
        List.<Future<?>>of(
            lane.async(ran::incrementAndGet),
            executor.submit(ran::incrementAndGet),
            scheduler.async(() -> lane.call(ran::incrementAndGet)))) {
      assertEquals(
          "lane \"api\" had no place within PT0.005S",
          assertInstanceOf(RejectedExecutionException.class, failureOf(timed)).getMessage());
    }
    assertThrows(RejectedExecutionException.class, () -> lane.call(ran::incrementAndGet));
    assertEquals(4, lane.stats().rejected());
    assertEquals(3, lane.stats().waiting());
    close();
    assertEquals(0, ran.get());
    assertEquals(3, untimed.get());
  }

  @Test
  void aCancelEndsTheWaitAtOnceAndKeepsThePlace() throws Exception {
    Lane lane = full(scheduler.lane("api"));
    Goroutine spawned = lane.spawn(ran::incrementAndGet);
    Task<Integer> task = lane.async(ran::incrementAndGet);
    Goroutine caller = scheduler.spawn(() -> lane.call(ran::incrementAndGet));
    Await.until(() -> lane.stats().waiting() == 3);
    for (Goroutine each : List.of(spawned, caller)) {
      Await.parked(each);
      each.cancel();
      each.join();
    }
    assertTrue(task.cancel(false));
    assertEquals(0, lane.stats().waiting());
    Task<Integer> next = lane.async(() -> 7);
    assertEquals(1, lane.stats().waiting());
    release.countDown();
    assertEquals(7, next.get());
    assertEquals(0, ran.get());
  }

  @Test
  void theHandleOfAnEntryThatNeverRanDoesNotKeepItsBody() throws Exception {
    Lane lane = full(scheduler.lane("api").maxWait(Duration.ZERO));
    Task<Integer> late = lane.async(ran::incrementAndGet);
    Goroutine cancelled = lane.spawn(ran::incrementAndGet);
    cancelled.cancel();
    cancelled.join();
    failureOf(late);
    assertNull(((G) late).body());
    assertNull(((G) cancelled).body());
  }

  @Test
  void anInterruptEndsTheWaitOfAnotherThread() throws Exception {
    Lane lane = full(scheduler.lane("api"));
    Thread caller = Thread.currentThread();
    scheduler.spawn(
        () -> {
          Await.until(() -> lane.stats().waiting() == 1);
          caller.interrupt();
        });
    assertThrows(InterruptedException.class, () -> lane.call(ran::incrementAndGet));
    assertFalse(Thread.interrupted());
    close();
    assertEquals(0, ran.get());
  }

  @Test
  void shutdownNowCancelsTheTasksThatWait() throws Exception {
    Lane lane = full(scheduler.lane("api"));
    ExecutorService executor = lane.newExecutor();
    executor.execute(ran::incrementAndGet);
    Future<Integer> future = executor.submit(ran::incrementAndGet);
    executor.shutdownNow();
    assertTrue(executor.awaitTermination(1, TimeUnit.HOURS));
    assertEquals(InterruptedException.class, future.exceptionNow().getClass());
    Await.until(() -> lane.stats().waiting() == 0);
    close();
    assertEquals(0, ran.get());
  }

  @Test
  void workFromInsideNeedsNoPlace() throws Exception {
    Lane lane = scheduler.lane("api").limit(1).maxWaiting(0).build();
    Lane other = scheduler.lane("other").build();
    int sum =
        lane.call(
            () ->
                Go.async(() -> 1).get()
                    + lane.async(() -> 2).get()
                    + lane.call(() -> 4)
                    + other.call(() -> lane.call(() -> 8)));
    assertEquals(15, sum);
  }

  @Test
  void norDoesAChildThatWasStartedInACallToAnotherLane() throws Exception {
    Lane lane = scheduler.lane("api").limit(1).maxWaiting(0).build();
    Lane other = scheduler.lane("other").build();
    assertEquals(1, lane.call(() -> other.call(() -> Go.async(() -> lane.call(() -> 1)).get())));
    assertEquals(0, lane.stats().goroutines() + other.stats().goroutines());
  }

  @Test
  void aPlaceIsFreeWhenItsOwnBodyEndsHoweverThatEnds() throws Exception {
    Lane lane = scheduler.lane("api").limit(1).maxWaiting(0).build();
    lane.spawn(() -> Go.spawn(release::await)).join();
    lane.spawn(Go::exit).join();
    scheduler.spawn(() -> lane.call(() -> exit())).join();
    assertThrows(IllegalStateException.class, () -> lane.call(AdmissionTest::fail));
    failureOf(scheduler.async(() -> lane.call(AdmissionTest::fail)));
    for (int i = 0; i < 2000; i++) {
      assertEquals(1, lane.async(() -> 1).get());
    }
    assertEquals(1, lane.stats().goroutines());
  }

  private static int exit() {
    Go.exit();
    return 0;
  }

  private static int fail() {
    throw new IllegalStateException();
  }

  @Test
  void aCloseWithAGraceEndsThoseThatWait() throws Exception {
    Lane lane = full(scheduler.lane("api"));
    Goroutine waiting = lane.spawn(release::await);
    Goroutine caller = scheduler.spawn(() -> lane.call(() -> release.await(1, TimeUnit.HOURS)));
    Await.until(() -> lane.stats().waiting() == 2);
    scheduler.close(Duration.ofMillis(10));
    waiting.join();
    caller.join();
    assertEquals(0, lane.stats().waiting());
  }
}
