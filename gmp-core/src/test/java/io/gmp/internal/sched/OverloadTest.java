package io.gmp.internal.sched;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.internal.jdk.StackSize;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.Hogs;
import io.gmp.testing.Libc;
import io.gmp.time.Time;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The five rules of overload, in the order of the package comment of {@code internal.monitor}. */
final class OverloadTest {
  private final Scheduler.Builder oneP =
      Scheduler.builder().maxProcs(1).timeSlice(Duration.ofMillis(2));

  @Test
  void aGoroutineBackFromABlockingCallGoesAheadOfThoseThatHaveNotStarted() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      Semaphore callReturns = new Semaphore(0);
      AtomicInteger started = new AtomicInteger();
      Task<Integer> startedFirst =
          scheduler.async(
              () -> {
                Go.blocking(() -> blockThread(callReturns));
                return started.get();
              });
      Await.until(callReturns::hasQueuedThreads);
      scheduler.run(
          () -> {
            for (int i = 0; i < 1_000; i++) {
              Go.spawn(started::incrementAndGet);
            }
            Ms.holdP();
            callReturns.release();
            while (((G) startedFirst).phase() != G.Phase.RUNNABLE || !hasWoken(scheduler)) {
              Thread.onSpinWait();
            }
            started.set(0);
          });
      assertTrue(startedFirst.await() <= 2, startedFirst.await() + " started first");
    }
  }

  private static boolean hasWoken(Scheduler scheduler) {
    return Schedulers.engine(scheduler).global.hasWoken();
  }

  private static boolean blockThread(Semaphore release) throws Exception {
    Ms.pinned(release::acquire);
    return true;
  }

  @ParameterizedTest
  @ValueSource(strings = {"unpark", "sleep", "JDK sleep", "callback", "scheduled callback"})
  @SuppressWarnings("FutureReturnValueIgnored")
  void besideHogsWokenWorkGoesAheadOfThoseThatHaveNotStarted(String kind) throws Exception {
    try (Scheduler scheduler = oneP.maxOverrun(0).build();
        Hogs hogs = new Hogs()) {
      int backlog = 2_000;
      Semaphore go = new Semaphore(0);
      CountDownLatch done = new CountDownLatch(10);
      for (int i = 0; i < done.getCount(); i++) {
        Body woken =
            () -> {
              go.acquire();
              switch (kind) {
                case "sleep" -> Go.sleep(Duration.ofMillis(5));
                case "JDK sleep" -> Thread.sleep(5);
                case "callback" -> Time.afterFunc(Duration.ofMillis(5), done::countDown);
                case "scheduled callback" ->
                    scheduler.newScheduledExecutor().schedule(done::countDown, 5, MILLISECONDS);
                default -> {}
              }
              if (!kind.endsWith("callback")) {
                done.countDown();
              }
            };
        Await.parked(scheduler.spawn(woken));
      }
      for (int i = 0; i < backlog; i++) {
        scheduler.spawn(() -> hogs.repeat(() -> {}));
      }
      Await.until(Schedulers.engine(scheduler).global::wokenGoFirst);
      int before = hogs.started();
      go.release(10);
      done.await();
      assertTrue(hogs.started() - before < 50, hogs.started() - before + " started first");
    }
  }

  @Test
  void goroutinesThatKeepComingBackDoNotStarveThoseThatHaveNotStarted() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build();
        Hogs hogs = new Hogs()) {
      scheduler.run(
          () -> {
            for (int i = 0; i < 3; i++) {
              Go.spawn(() -> hogs.repeat(() -> Stack.current().yieldTo(Stack.Requeue.WOKEN)));
            }
            Goroutine inRing = Go.spawn(() -> {});
            Go.spawn(() -> {});
            inRing.join();
          });
      assertEquals(7, scheduler.call(() -> 7));
    }
  }

  @Test
  void withoutSlicesADeadlineStillStopsALoop() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      scheduler.run(
          () -> {
            try (var context = Context.background().withTimeout(Duration.ofMillis(50))) {
              assertThrows(
                  DeadlineExceededException.class,
                  () -> context.run(OverloadTest::loopUntilInterrupted));
            }
          });
    }
  }

  private static void loopUntilInterrupted() throws InterruptedException {
    while (!Thread.interrupted()) {
      Thread.onSpinWait();
    }
    throw new InterruptedException();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOverrunThatBlocksStopsCountingAndCountsAgainWhenItComputes(boolean inNative)
      throws Exception {
    try (Scheduler scheduler = oneP.maxOverrun(1).build();
        Hogs first = new Hogs();
        Hogs others = new Hogs()) {
      MemorySegment semaphore = Libc.semaphore();
      Semaphore release = new Semaphore(0);
      CompletableFuture<M> carrier = new CompletableFuture<>();
      scheduler.spawn(
          () -> {
            Ms.computeUntilRetaken();
            carrier.complete(M.current());
            if (inNative) {
              Libc.acquire(semaphore);
            } else {
              blockThread(release);
            }
            first.spin();
          });
      M m = carrier.get();
      try {
        Await.until(() -> m.loss() == M.Loss.BLOCKED);
        Ms.startHog(scheduler, others);
        assertEquals(7, scheduler.call(() -> 7)); // Needs the one place for an overrun.
      } finally {
        Libc.release(semaphore);
        release.release();
      }
      Await.until(() -> m.loss() == M.Loss.OVERRUN);
    }
  }

  @Test
  void withoutSlicesAGoroutineThatComputesAfterBlockingLetsNoOtherOverrun() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build();
        Hogs hogs = new Hogs()) {
      Semaphore release = new Semaphore(0);
      Semaphore wake = new Semaphore(0);
      Goroutine woken = scheduler.spawn(() -> wake.acquire());
      Await.parked(woken);
      CompletableFuture<M> carrier = new CompletableFuture<>();
      scheduler.spawn(
          () -> {
            carrier.complete(M.current());
            blockThread(release);
            hogs.spin();
          });
      M back = carrier.get();
      Await.until(() -> back.loss() == M.Loss.BLOCKED);
      M holder = Ms.startHog(scheduler, hogs);
      release.release();
      Await.until(() -> back.loss() == M.Loss.OVERRUN);
      Goroutine fresh = scheduler.spawn(() -> {});
      wake.release();
      Ms.awaitSysmonPasses(Schedulers.engine(scheduler), 100);
      assertNotNull(holder.heldP());
      assertEquals(G.Phase.RUNNABLE, ((G) fresh).phase());
      assertEquals(G.Phase.RUNNABLE, ((G) woken).phase());
    }
  }

  @Test
  void besideLongHogsFreshWorkDoesNotWaitOutASlice() throws Exception {
    Duration slice = Duration.ofMillis(100);
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).timeSlice(slice).build();
        Hogs hogs = new Hogs()) {
      scheduler.spawn(hogs::spin);
      hogs.awaitStarted(1);
      // By the two-slice rule alone, no round could take less than a slice.
      long best = Long.MAX_VALUE;
      while (best >= slice.toNanos()) {
        try (Hogs fresh = new Hogs()) {
          Ms.startHog(scheduler, fresh);
          long start = System.nanoTime();
          scheduler.run(() -> {});
          best = System.nanoTime() - start;
        }
      }
    }
  }

  @Test
  void anMThatDiesPassesOnTheGoroutineThatItHeld() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      Semaphore woken = new Semaphore(0);
      Goroutine held = scheduler.spawn(() -> woken.acquire());
      Await.parked(held);
      Probe fails =
          new Probe() {
            @Override
            protected void unmounted(M m, Stack stack) {
              if (m.handedBack != null) {
                m.setUncaughtExceptionHandler((thread, failure) -> {});
                m.probes.detach(this);
                throw new OutOfMemoryError("for the test");
              }
            }
          };
      Schedulers.engine(scheduler).probes.attach(fails);
      scheduler.spawn(() -> woken.release());
      held.join();
    }
  }

  @Test
  void aStackThatHasGrownLargeIsNotKept() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {

      assertTrue(scheduler.call(() -> sizeAfterYieldAtDepth(3_000)) > 32 << 10);
      Rest.await(scheduler);
      assertTrue(scheduler.call(() -> StackSize.of(Thread.currentThread())) <= 32 << 10);
    }
  }

  private static long sizeAfterYieldAtDepth(int depth) {
    if (depth == 0) {
      Go.gosched();
      return StackSize.of(Thread.currentThread());
    }
    return sizeAfterYieldAtDepth(depth - 1);
  }

  @Test
  void withTheDefaultsABurstsThreadsAndStacksEndWithinSeconds() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).build()) {
      Engine engine = Schedulers.engine(scheduler);
      CountDownLatch all = new CountDownLatch(20);
      for (int i = 0; i < 20; i++) {
        scheduler.spawn(
            () -> {
              all.countDown();
              Ms.pinned(all::await);
            });
      }
      all.await();

      assertTrue(engine.config.keepAliveNanos() <= Duration.ofSeconds(3).toNanos());
      Await.until(() -> Ms.of(engine).size() <= 1 && engine.stacks.snapshot().isEmpty());
    }
  }

  @Test
  void overrunsLeaveRoomInTheHeap() throws Exception {
    assertEquals(
        ChildProgram.Result.success("0 failed"), ChildProgram.run(Greedy.class, "-Xmx128m"));
  }

  /** Forty tasks that each hold 8 MB while they compute, of which the heap has room for 14. */
  static final class Greedy {
    static volatile long sink;

    private Greedy() {}

    public static void main(String[] args) {
      AtomicInteger failed = new AtomicInteger();
      Runnable task =
          () -> {
            try {
              long[] held = new long[1_000_000];
              long end = System.nanoTime() + 300_000_000;
              while (System.nanoTime() < end) {
                held[0]++;
              }
              sink = held[0];
            } catch (OutOfMemoryError e) {
              failed.incrementAndGet();
            }
          };
      try (Scheduler scheduler =
              Scheduler.builder().maxProcs(2).timeSlice(Duration.ofMillis(5)).build();
          ExecutorService executor = scheduler.newExecutor()) {
        for (int i = 0; i < 40; i++) {
          executor.execute(task);
        }
      }
      System.out.println(failed + " failed");
    }
  }
}
