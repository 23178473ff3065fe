package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.internal.timer.Timer;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Code that never reaches a safe point. */
final class OverrunTest {
  private final Scheduler.Builder oneP =
      Scheduler.builder().maxProcs(1).timeSlice(Duration.ofMillis(2));

  @Test
  void withTheDefaultsEndlessLoopsStopNeitherSpawnsNorTimers() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
        Hogs hogs = new Hogs()) {
      for (int i = 0; i < 4; i++) {
        scheduler.spawn(hogs::spin);
      }
      hogs.awaitStarted(4);
      Goroutine endless = scheduler.spawn(() -> Go.sleep(Duration.ofDays(1)));
      assertFalse(scheduler.call(() -> endless.join(Duration.ofMillis(5))));
      scheduler.run(() -> Thread.sleep(5));
    }
  }

  @Test
  void aDueTimerIsReasonEnoughToTakeTheP() throws Exception {
    try (Scheduler scheduler = oneP.build();
        Hogs hogs = new Hogs()) {
      scheduler.run(
          () -> {
            Go.spawn(hogs::spin);
            while (hogs.started() == 0) {
              Go.sleep(Duration.ofMillis(1));
            }
            Go.sleep(Duration.ofMillis(1));
          });
      assertEquals(1, scheduler.numGoroutine());
    }
  }

  @Test
  void aHogKeepsItsPWhileNothingWaits() throws Exception {
    try (Scheduler scheduler = oneP.build();
        Hogs hogs = new Hogs()) {
      Engine engine = Schedulers.engine(scheduler);
      M m = Ms.startHog(scheduler, hogs);
      P p = engine.procs.inUse()[0];
      Await.until(() -> p.sliceExpired);
      Thread.sleep(50);
      assertEquals(m, p.m);
      assertEquals(0, Ms.overrunning(engine));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void atMaxOverrunWorkWaitsButTimersStillFire(int limit) throws Exception {
    try (Scheduler scheduler = oneP.maxOverrun(limit).build();
        Hogs hogs = new Hogs()) {
      Engine engine = Schedulers.engine(scheduler);
      for (int i = 0; i < 10; i++) {
        scheduler.spawn(hogs::spin);
      }
      Await.until(() -> hogs.started() > limit && Ms.overrunning(engine) >= limit);
      Gate fired = new Gate();
      engine.timers.start(new Opener(fired), Clock.after(Duration.ofMillis(60)));
      fired.await(WaitReason.SLEEP, Timer.NEVER);
      assertEquals(limit, Ms.overrunning(engine));
      assertTrue(hogs.started() < 10);
      hogs.stop();
      hogs.awaitStarted(10);
    }
  }

  @Test
  void anOverrunEndsAtTheNextSafePointAndFreesItsPlace() throws Exception {
    try (Scheduler scheduler = oneP.maxOverrun(1).build()) {
      for (int round = 0; round < 4; round++) {
        try (Hogs hogs = new Hogs()) {
          Task<Boolean> back =
              scheduler.async(
                  () -> {
                    hogs.spin();
                    Ms.awaitP();
                    return hogs.stopped();
                  });
          hogs.awaitStarted(1);
          scheduler.run(hogs::stop);
          assertTrue(back.await());
        }
      }
    }
  }

  @Test
  void aGoroutineWithoutAPCanStillSpawnWakeAndSleep() throws Exception {
    try (Scheduler scheduler = oneP.build()) {
      Semaphore woken = new Semaphore(0);
      Goroutine waiter = scheduler.spawn(() -> woken.acquire());
      Await.parked(waiter);
      scheduler.run(
          () -> {
            Ms.computeUntilRetaken();
            woken.release();
            waiter.join();
            Ms.computeUntilRetaken();
            assertEquals(7, Go.async(() -> 7).await());
            Ms.computeUntilRetaken();
            Go.sleep(Duration.ofMillis(1));
            Ms.computeUntilRetaken();
          });
      Await.until(() -> scheduler.numGoroutine() == 0);
    }
  }

  @Test
  void goroutinesWokenBesideOverrunsCanDoAnythingEvenOverrunToo() throws Exception {
    try (Scheduler scheduler = oneP.build();
        Hogs hogs = new Hogs()) {
      List<Body> steps =
          List.of(
              Go::gosched,
              () -> Go.spawn(() -> {}).join(),
              () -> Go.blocking(() -> 0),
              () -> Ms.pinned(() -> Go.sleep(Duration.ofMillis(5))),
              Go::lockOSThread,
              () -> {
                Go.lockOSThread();
                Go.gosched();
              },
              () -> Go.maxProcs(1),
              hogs::spin);
      List<Task<Integer>> tasks = new ArrayList<>();
      for (Body step : steps) {
        Semaphore woken = new Semaphore(0);
        tasks.add(
            scheduler.async(
                () -> {
                  woken.acquire();
                  step.execute();
                  return 1;
                }));
        Await.until(woken::hasQueuedThreads);
        int before = hogs.started();
        scheduler.spawn(hogs::spin);
        hogs.awaitStarted(before + 1);
        woken.release();
      }
      for (Task<Integer> task : tasks.subList(0, steps.size() - 1)) {
        assertEquals(1, task.await());
      }
      hogs.awaitStarted(steps.size() + 1);
      scheduler.run(() -> Go.sleep(Duration.ofMillis(1)));
    }
  }
}
