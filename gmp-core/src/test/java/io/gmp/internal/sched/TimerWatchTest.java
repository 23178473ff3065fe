package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.testing.StubPoller;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** While a P is idle, somebody watches every timer, whatever the M that set it does next. */
final class TimerWatchTest {
  @Test
  void anAlarmFiresAlthoughItsMWentFromThePollerStraightToAHog() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().maxProcs(2).build();
        Hogs hogs = new Hogs()) {
      Engine engine = Schedulers.engine(scheduler);
      OneEvent poller = new OneEvent();
      Await.parked(
          scheduler.spawn(
              () -> {
                poller.ready.acquire();
                hogs.spin();
              }));
      engine.netpoll.install(poller);
      scheduler.run(
          () -> {
            while (engine.idle.procs() == 0 || engine.idle.spinners() != 0) {
              Thread.onSpinWait();
            }
            poller.pending = true;
            Go.sleep(Duration.ofMillis(20));
          });
      hogs.awaitStarted(1);
      assertEquals(1, scheduler.numGoroutine());
    }
  }

  /** Wakes one goroutine at the first poll after it is told to. */
  private static final class OneEvent extends StubPoller {
    final Semaphore ready = new Semaphore(0);
    volatile boolean pending;

    @Override
    public boolean hasWaiters() {
      return pending;
    }

    @Override
    public void poll(long timeoutMillis) {
      if (pending) {
        pending = false;
        ready.release();
      }
    }
  }

  @Test
  void aPinnedSleepDoesNotWaitOutSysmonsPatienceWithBlockedThreads() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().maxProcs(2).build()) {
      Callable<Long> sleep =
          () -> {
            long start = Clock.now();
            Ms.pinned(() -> Go.sleep(Duration.ofMillis(1)));
            return Clock.now() - start;
          };
      // A busy machine can slow any one sleep, but the patience of 10 ms would slow them all.
      long best = Long.MAX_VALUE;
      for (int i = 0; i < 500 && best >= 9_000_000; i++) {
        best = Math.min(best, scheduler.call(sleep));
      }
      assertTrue(best < 9_000_000, "the shortest took " + best + " ns");
    }
  }
}
