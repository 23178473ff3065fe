package io.gmp.lane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import io.gmp.Go;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.testing.Await;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Building and closing lanes, and misuse. */
final class LifecycleTest {
  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();

  @AfterEach
  void close() {
    scheduler.close();
  }

  private static void assertRefused(Class<? extends Exception> type, String word, Executable call) {
    String message = assertThrows(type, call).getMessage();
    assertTrue(message.contains(word), message);
  }

  @Test
  void aBadSettingIsNamedAndChangesNothing() throws Exception {
    Lane.Builder builder = scheduler.lane("api");
    assertRefused(IllegalArgumentException.class, "weight", () -> builder.weight(0));
    assertRefused(IllegalArgumentException.class, "weight", () -> builder.weight(10_001));
    assertRefused(IllegalArgumentException.class, "maxProcs", () -> builder.maxProcs(0));
    assertRefused(IllegalArgumentException.class, "limit", () -> builder.limit(0));
    assertRefused(IllegalArgumentException.class, "maxWaiting", () -> builder.maxWaiting(-1));
    assertRefused(
        IllegalArgumentException.class, "maxWait", () -> builder.maxWait(Duration.ofNanos(-1)));
    assertRefused(IllegalArgumentException.class, "empty", () -> scheduler.lane(""));
    assertEquals(1, builder.maxWait(Duration.ofSeconds(Long.MAX_VALUE)).build().call(() -> 1));
  }

  @Test
  void aNameIsInUseUntilItsLaneIsClosedAndEmpty() throws Exception {
    Lane.Builder again = scheduler.lane("api");
    Lane lane = again.limit(1).build();
    assertRefused(IllegalArgumentException.class, "\"api\" is in use", again::build);
    assertRefused(IllegalArgumentException.class, "in use", scheduler.lane("default")::build);
    CountDownLatch release = new CountDownLatch(1);
    Task<Integer> running =
        lane.async(
            () -> {
              release.await();
              return Go.async(() -> 1).get();
            });
    Task<Integer> waiting = lane.async(() -> 2);
    lane.close();
    lane.close();
    assertRefused(RejectedExecutionException.class, "is closed", () -> lane.spawn(() -> {}));
    assertRefused(RejectedExecutionException.class, "is closed", () -> lane.call(() -> 1));
    assertRefused(IllegalArgumentException.class, "in use", again::build);
    release.countDown();
    assertEquals(3, running.get() + waiting.get());
    Await.until(() -> lane.stats().goroutines() == 0);
    assertEquals(4, again.build().call(() -> 4));
  }

  @Test
  void aNameIsInUseWhileAnAdmittedCallerHasYetToWake() throws Exception {
    try (Scheduler single = Schedulers.cooperative().build()) {
      Lane lane = single.lane("api").limit(1).build();
      CountDownLatch release = new CountDownLatch(1);
      Lane door = single.lane("door").background().build();
      door.spawn(
          () -> {
            Await.until(() -> lane.stats().goroutines() == 1);
            lane.call(() -> release.await(1, TimeUnit.HOURS));
          });
      try {
        single.run(
            () -> {
              lane.call(() -> closeOnceSomebodyWaits(lane));
              assertRefused(IllegalArgumentException.class, "in use", single.lane("api")::build);
            });
      } finally {
        release.countDown();
      }
    }
  }

  private static boolean closeOnceSomebodyWaits(Lane lane) {
    Await.until(() -> lane.stats().waiting() == 1);
    lane.close();
    return true;
  }

  /** Memory stands in for time, which a busy machine would distort. */
  @Test
  void theLastLaneCostsAboutAsMuchAsTheFirst() {
    long first = bytesToBuild(0, 1_000);
    bytesToBuild(1_000, 9_000);
    long last = bytesToBuild(9_000, 10_000);
    assertTrue(last < 2 * first, last + " bytes against " + first);
  }

  private long bytesToBuild(int from, int to) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = from; i < to; i++) {
      scheduler.lane("tenant " + i).build();
    }
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  @Test
  void atTheLimitALaneThatHasEndedMakesRoomBehindClosedOnesThatHaveNot() {
    CountDownLatch release = new CountDownLatch(1);
    try {
      for (int i = 0; i < 9_999; i++) {
        Lane lane = scheduler.lane("tenant " + i).build();
        if (i < 100) {
          lane.spawn(release::await);
          lane.close();
        }
      }
      for (int i = 0; i < 1_000; i++) {
        Lane last = scheduler.lane("guest " + i).build();
        assertRefused(IllegalStateException.class, "10000", scheduler.lane("more")::build);
        last.close();
      }
    } finally {
      release.countDown();
    }
  }

  @Test
  void tenThousandLanesAreTheMostAtOnce() throws Exception {
    Lane last = null;
    for (int i = 0; i < 10_000; i++) {
      last = scheduler.lane("tenant " + i).build();
    }
    assertRefused(IllegalStateException.class, "10000", scheduler.lane("more")::build);
    last.close();
    assertEquals(1, scheduler.lane("more").build().call(() -> 1));
  }

  @Test
  void aClosedSchedulerRefusesLanesAndEntries() {
    Lane lane = scheduler.lane("api").limit(1).maxWaiting(0).build();
    scheduler.close();
    assertRefused(IllegalStateException.class, "closed", scheduler.lane("late")::build);
    for (int i = 0; i < 2; i++) {
      assertRefused(RejectedExecutionException.class, "closed", () -> lane.spawn(() -> {}));
    }
    assertEquals(0, lane.stats().goroutines());
  }
}
