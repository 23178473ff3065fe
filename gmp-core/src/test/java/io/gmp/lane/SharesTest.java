package io.gmp.lane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.chan.Chan;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Weights and background lanes. Shares are of running time, so a busy machine does not matter. */
final class SharesTest {
  private static long millis(Lane lane) {
    return lane.stats().runningTime().toMillis();
  }

  /** Returns the first lane's running time over the second's, while both compete. */
  private static double ratio(Lane first, Lane second) {
    long firstBefore = millis(first);
    long secondBefore = millis(second);
    Await.until(() -> millis(first) - firstBefore + millis(second) - secondBefore > 1500);
    return (double) (millis(first) - firstBefore) / (millis(second) - secondBefore);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void theWeightDecidesAndNotTheNumberOfGoroutines(int procs) {
    try (Scheduler scheduler =
            Scheduler.builder().maxProcs(procs).timeSlice(Duration.ofMillis(2)).build();
        Hogs hogs = new Hogs()) {
      Lane few = scheduler.lane("few").weight(300).build();
      Lane many = scheduler.lane("many").build();
      for (int i = 0; i < 104; i++) {
        (i < 4 ? few : many).spawn(() -> hogs.repeat(() -> Computing.burn(20)));
      }
      hogs.awaitStarted(6);
      assertEquals(3, ratio(few, many), 1);
    }
  }

  @Test
  void sharesHoldBetweenGoroutinesThatSwitchOften() {
    try (Scheduler scheduler = Schedulers.cooperative().build();
        Hogs hogs = new Hogs()) {
      Lane heavy = scheduler.lane("heavy").weight(400).build();
      Lane light = scheduler.lane("light").build();
      heavy.spawn(() -> pingPong(hogs));
      light.spawn(() -> pingPong(hogs));
      assertEquals(4, ratio(heavy, light), 1.3);
    }
  }

  private static void pingPong(Hogs hogs) throws InterruptedException {
    Chan<Integer> ball = Chan.unbuffered();
    Go.spawn(() -> ball.forEach(n -> {}));
    while (!hogs.stopped()) {
      ball.send(1);
    }
    ball.close();
  }

  @Test
  void aLaneThatWasIdleHasSavedNothing() {
    try (Scheduler scheduler = Schedulers.cooperative().build();
        Hogs hogs = new Hogs()) {
      Lane early = scheduler.lane("early").build();
      Lane late = scheduler.lane("late").build();
      early.spawn(() -> hogs.repeat(Go::gosched));
      Await.until(() -> millis(early) > 700);
      late.spawn(() -> hogs.repeat(Go::gosched));
      assertEquals(1, ratio(late, early), 0.4);
    }
  }

  @Test
  void theBackgroundHasWhatNobodyWantsAndALittleMore() {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
        Hogs hogs = new Hogs()) {
      Lane batch = scheduler.lane("batch").background().build();
      Lane web = scheduler.lane("web").weight(1).build();
      AtomicLong steps = new AtomicLong();
      batch.spawn(() -> hogs.repeat(steps::incrementAndGet));
      Await.until(() -> millis(batch) > 100);
      web.spawn(() -> hogs.repeat(() -> {}));
      hogs.awaitStarted(2);
      long before = steps.get();
      assertTrue(ratio(batch, web) < 0.2);
      Await.until(() -> steps.get() > before);
    }
  }

  @Test
  void otherWorkDoesNotWaitOutTheBackgroundsSlice() throws Exception {
    try (Scheduler scheduler =
            Scheduler.builder().maxProcs(1).timeSlice(Duration.ofHours(1)).build();
        Hogs hogs = new Hogs()) {
      scheduler.lane("batch").background().build().spawn(() -> hogs.repeat(() -> {}));
      hogs.awaitStarted(1);
      for (int i = 0; i < 20; i++) {
        scheduler.run(() -> Go.sleep(Duration.ofMillis(1)));
      }
      assertEquals(1, scheduler.lane("api").build().async(() -> 1).get());
    }
  }

  @Test
  void aThousandLanesAllMakeProgress() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
        Hogs hogs = new Hogs()) {
      scheduler.spawn(() -> hogs.repeat(Go::gosched));
      List<Goroutine> all = new ArrayList<>();
      AtomicLong steps = new AtomicLong();
      for (int i = 0; i < 1000; i++) {
        Lane lane = scheduler.lane("tenant " + i).weight(1 + i * 10).build();
        all.add(
            lane.spawn(
                () -> {
                  for (int step = 0; step < 5; step++) {
                    Go.spawn(steps::incrementAndGet).join();
                    Go.gosched();
                  }
                }));
      }
      for (Goroutine each : all) {
        each.join();
      }
      assertEquals(5000, steps.get());
    }
  }
}
