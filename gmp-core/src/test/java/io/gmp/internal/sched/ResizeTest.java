package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.internal.timer.Timer;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changing the number of Ps. */
final class ResizeTest {
  @AutoClose private final Scheduler scheduler = Schedulers.cooperative().maxProcs(4).build();
  private final Engine engine = Schedulers.engine(scheduler);

  @Test
  void returnsTheOldCountAndOnlyReadsForZeroOrLess() throws Exception {
    assertEquals(4, scheduler.maxProcs(0));
    assertEquals(4, scheduler.maxProcs(-1));
    assertEquals(4, scheduler.maxProcs(1024));
    assertEquals(1024, scheduler.call(() -> Go.maxProcs(2)));
    assertEquals(2, scheduler.maxProcs());
    scheduler.resetMaxProcs();
    assertEquals(Runtime.getRuntime().availableProcessors(), scheduler.maxProcs());
  }

  @Test
  void newPsTakeUpWaitingWork() {
    scheduler.maxProcs(1);
    try (Hogs hogs = new Hogs()) {
      scheduler.spawn(
          () -> {
            for (int i = 0; i < 3; i++) {
              Go.spawn(hogs::spin);
            }
            hogs.spin();
          });
      hogs.awaitStarted(1);
      assertEquals(1, scheduler.maxProcs(4));
      hogs.awaitStarted(4);
    }
  }

  @Test
  void aShrinkDoesNotWaitForHogsAndTheyStopAtTheirNextSafePoint() {
    try (Hogs deaf = new Hogs();
        Hogs polite = new Hogs()) {
      List<Goroutine> all = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        all.add(
            scheduler.spawn(
                () -> {
                  deaf.spin();
                  polite.repeat(() -> {});
                }));
      }
      deaf.awaitStarted(4);
      assertEquals(4, scheduler.maxProcs(1));
      deaf.stop();
      Await.until(
          () -> all.stream().filter(g -> g.state() == Goroutine.State.RUNNABLE).count() == 3);
    }
  }

  @Test
  void theTimersOfARemovedPStillFire() throws Exception {
    List<Gate> fired = new ArrayList<>();
    for (P p : engine.procs.inUse()) {
      Gate gate = new Gate();
      fired.add(gate);
      long when = Clock.after(Duration.ofMillis(30));
      p.timers.add(new Opener(gate), when);
      engine.timers.announce(when);
    }
    assertEquals(4, scheduler.maxProcs(1));
    for (Gate gate : fired) {
      gate.await(WaitReason.SLEEP, Timer.NEVER);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noGoroutineOrTimerIsLostUnderLoad(boolean fromInside) throws Exception {
    int count = 10_000;
    AtomicIntegerArray runs = new AtomicIntegerArray(count);
    Task<?> load =
        scheduler.async(
            () -> {
              WaitGroup group = new WaitGroup();
              IntStream.range(0, count).forEach(i -> group.spawn(() -> work(i, runs)));
              group.await();
              return null;
            });
    Task<?> rival = Go.async(() -> resizeUntilDone(load, 1));
    if (fromInside) {
      scheduler.call(() -> resizeUntilDone(load, 2));
    } else {
      resizeUntilDone(load, 2);
    }
    rival.await();
    load.await();
    assertEquals(count, IntStream.range(0, count).filter(i -> runs.get(i) == 1).count());
    assertEquals(0, scheduler.numGoroutine());
  }

  private static void work(int index, AtomicIntegerArray runs) throws InterruptedException {
    Go.sleep(Duration.ofNanos(index * 10_000L));
    Go.gosched();
    Go.blocking(() -> runs.incrementAndGet(index));
  }

  private int resizeUntilDone(Task<?> load, long seed) throws InterruptedException {
    SplittableRandom random = new SplittableRandom(seed);
    int resizes = 0;
    for (; resizes < 20 || !load.isDone(); resizes++) {
      scheduler.maxProcs(1 + random.nextInt(8));
      Go.sleep(Duration.ofNanos(random.nextInt(500_000)));
    }
    return resizes;
  }

  @Test
  void aResizeThatRacesACloseReturns() throws Exception {
    for (int round = 0; round < 10; round++) {
      Scheduler closing = Scheduler.builder().build();
      Task<?> close = Go.async(Executors.callable(() -> closing.close()));
      for (int i = 0; !close.isDone(); i++) {
        assertTrue(closing.maxProcs(1 + i % 8) >= 1);
      }
      close.await();
    }
  }
}
