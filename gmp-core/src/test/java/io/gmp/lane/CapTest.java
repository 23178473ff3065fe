package io.gmp.lane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.Parallel;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.Rest;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.testing.Logged;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A lane's {@code maxProcs}. */
final class CapTest {
  private final Computing computing = new Computing();

  /** Work of 30 ms outlasts its slice, and becomes an overrun. */
  @ParameterizedTest
  @CsvSource({"1, 200, 100", "2, 200, 100", "1, 8, 30000", "2, 12, 30000"})
  void holdsForCodeWithoutSafePoints(int cap, int tasks, long micros) throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(4).build();
        Hogs hogs = new Hogs()) {
      scheduler.spawn(() -> hogs.repeat(() -> Go.spawn(() -> {})));
      Lane lane = scheduler.lane("batch").maxProcs(cap).build();
      try (ExecutorService executor = lane.newExecutor()) {
        for (int i = 0; i < tasks; i++) {
          executor.execute(() -> computing.compute(micros));
        }
      }
      assertTrue(computing.most() <= cap, computing.most() + " computed at once");
    }
  }

  @Test
  void holdsForDescendantsAndPieces() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(4).build()) {
      Lane lane = scheduler.lane("batch").maxProcs(1).build();
      lane.call(
          () -> {
            List<Goroutine> children = new ArrayList<>();
            for (int i = 0; i < 300; i++) {
              children.add(Go.spawn(() -> computing.compute(50)));
            }
            Parallel.forEach(0, 300, i -> computing.compute(100));
            for (Goroutine child : children) {
              child.join();
            }
            return null;
          });
      assertEquals(1, computing.most());
    }
  }

  @Test
  void theLaneUsesAllThatItsCapAllows() {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(4).timeSlice(Duration.ZERO).build();
        Hogs hogs = new Hogs()) {
      Lane lane = scheduler.lane("batch").maxProcs(3).build();
      lane.spawn(
          () -> {
            for (int i = 0; i < 5; i++) {
              Go.spawn(hogs::spin);
            }
          });
      hogs.awaitStarted(3);
      Await.until(() -> lane.stats().runnable() == 2);
      assertEquals(3, hogs.started());
    }
  }

  @Test
  void anEndlessLoopHoldsUpItsLaneAloneAndIsReported() throws Exception {
    try (Logged logged = new Logged();
        Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
        Hogs hogs = new Hogs()) {
      Lane lane = scheduler.lane("batch").maxProcs(1).build();
      lane.spawn(hogs::spin);
      hogs.awaitStarted(1);
      Goroutine behind = lane.spawn(() -> {});
      assertEquals(1, scheduler.call(() -> 1));
      Await.until(
          () -> logged.records().stream().anyMatch(r -> r.getMessage().contains("is held up")));
      assertEquals(Goroutine.State.RUNNABLE, behind.state());
      hogs.stop();
      behind.join();
      Rest.await(scheduler);
      assertFalse(Schedulers.engine(scheduler).lanes().live().getFirst().isHeldUp());
    }
  }

  @Test
  void goroutinesThatWaitOrBlockDoNotCount() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build()) {
      Lane lane = scheduler.lane("io").maxProcs(1).build();
      CountDownLatch arrived = new CountDownLatch(12);
      Semaphore release = new Semaphore(0);
      for (int i = 0; i < 6; i++) {
        lane.spawn(
            () -> {
              arrived.countDown();
              release.acquire();
            });
        lane.spawn(
            () ->
                Go.blocking(
                    () -> {
                      arrived.countDown();
                      release.acquire();
                      return null;
                    }));
      }
      arrived.await();
      assertEquals(12, lane.stats().goroutines());
      release.release(12);
      Await.until(() -> lane.stats().goroutines() == 0);
    }
  }

  @Test
  void anAnnouncedCallMakesRoomAtOnce() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().maxProcs(2).build();
        Hogs hogs = new Hogs()) {
      Lane lane = scheduler.lane("io").maxProcs(1).build();
      Task<Boolean> handedOff =
          lane.async(
              () -> {
                hogs.spin();
                return Go.blocking(() -> M.current().heldP() == null);
              });
      hogs.awaitStarted(1);
      lane.spawn(() -> {});
      hogs.stop();
      assertTrue(handedOff.get());
    }
  }

  /** The JVM picks a monitor's next owner. If that waited for its lane, so would everybody. */
  @Test
  void aMonitorsNextOwnerRunsThoughItsLaneIsHeldUp() throws Exception {
    Object monitor = new Object();
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
        Hogs hogs = new Hogs()) {
      Lane lane = scheduler.lane("batch").maxProcs(1).build();
      AtomicInteger entered = new AtomicInteger();
      Runnable enter =
          () -> {
            synchronized (monitor) {
              entered.incrementAndGet();
            }
          };
      synchronized (monitor) {
        Await.parked(lane.spawn(enter::run));
        Await.parked(scheduler.spawn(enter));
        lane.spawn(hogs::spin);
        hogs.awaitStarted(1);
      }
      Await.until(() -> entered.get() == 2);
    }
  }

  @Test
  void holdsWhileTheSchedulerIsResized() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(4).timeSlice(Duration.ZERO).build()) {
      Lane capped = scheduler.lane("capped").maxProcs(2).build();
      Lane other = scheduler.lane("other").background().build();
      for (int i = 0; i < 40; i++) {
        capped.spawn(() -> step(() -> computing.compute(20)));
        other.spawn(() -> step(() -> {}));
      }
      for (int i = 0; scheduler.numGoroutine() != 0; i++) {
        scheduler.maxProcs(1 + i % 5);
        Thread.sleep(1);
      }
      assertTrue(computing.most() <= 2, computing.most() + " computed at once");
    }
  }

  @Test
  void aLoopStillCountsWhenAResizeHasTakenItsP() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().maxProcs(4).build();
        Hogs hogs = new Hogs()) {
      Lane lane = scheduler.lane("batch").maxProcs(2).build();
      for (int i = 0; i < 3; i++) {
        lane.spawn(hogs::spin);
      }
      hogs.awaitStarted(2);
      scheduler.maxProcs(1);
      scheduler.maxProcs(4);
      Await.until(() -> Schedulers.engine(scheduler).idle().spinners() == 0);
      assertEquals(1, lane.stats().runnable());
    }
  }

  /** The P that the caller has lost serves the lane by now, but for another goroutine. */
  @Test
  void anOverrunWaitsForTheCapWhenItCalls() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
        Hogs hogs = new Hogs()) {
      Lane lane = scheduler.lane("batch").maxProcs(1).build();
      Task<Boolean> waited =
          scheduler.async(
              () -> {
                lane.spawn(hogs::spin);
                while (hogs.started() == 0) {
                  Thread.onSpinWait();
                }
                return lane.call(hogs::stopped);
              });
      assertWaitsForHog(waited, lane, hogs);
    }
  }

  @Test
  void aPinnedGoroutineWaitsForTheCapWhenItCalls() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
        Hogs hogs = new Hogs()) {
      Lane lane = scheduler.lane("batch").maxProcs(1).build();
      lane.spawn(hogs::spin);
      hogs.awaitStarted(1);
      Task<Boolean> waited =
          scheduler.async(
              () -> {
                VirtualThreads.pin();
                try {
                  return lane.call(hogs::stopped);
                } finally {
                  VirtualThreads.unpin();
                }
              });
      assertWaitsForHog(waited, lane, hogs);
    }
  }

  @Test
  void aBlockingCallEndsInItsOwnLaneThoughItWokeInAnother() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
        Hogs hogs = new Hogs()) {
      Lane lane = scheduler.lane("batch").maxProcs(1).build();
      Lane other = scheduler.lane("other").build();
      Semaphore release = new Semaphore(0);
      Task<Boolean> waited =
          lane.async(
              () -> {
                Go.blocking(
                    () -> {
                      other.call(() -> release.tryAcquire(1, TimeUnit.HOURS));
                      Go.checkpoint();
                      return null;
                    });
                return hogs.stopped();
              });
      Await.until(release::hasQueuedThreads);
      lane.spawn(hogs::spin);
      hogs.awaitStarted(1);
      release.release();
      assertWaitsForHog(waited, lane, hogs);
    }
  }

  private static void assertWaitsForHog(Task<Boolean> waited, Lane lane, Hogs hogs)
      throws Exception {
    hogs.awaitStarted(1);
    Await.until(() -> waited.isDone() || lane.stats().runnable() == 1);
    hogs.stop();
    assertTrue(waited.get(), "it computed beside the hog");
  }

  private static void step(Runnable work) throws InterruptedException {
    for (int i = 0; i < 50; i++) {
      Go.spawn(work).join();
    }
  }

  @Test
  void holdsForGoroutinesThatAreLockedToTheirThreads() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(3).timeSlice(Duration.ZERO).build()) {
      Lane lane = scheduler.lane("locked").maxProcs(1).build();
      for (int i = 0; i < 4; i++) {
        lane.spawn(
            () -> {
              Go.lockOSThread();
              for (int round = 0; round < 30; round++) {
                computing.compute(100);
                Go.gosched();
              }
              Go.unlockOSThread();
            });
      }
    }
    assertEquals(1, computing.most());
  }
}
