package io.gmp.time;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.chan.ReceiveChan;
import io.gmp.chan.Received;
import io.gmp.chan.Select;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.timer.Timer;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimeTest {
  private static final Duration SOON = Duration.ofMillis(2);
  private static final Duration LATE = Duration.ofHours(1);
  private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

  private static void assertSilent(ReceiveChan<?> chan) throws InterruptedException {
    assertInstanceOf(Received.Empty.class, chan.tryReceive(SOON));
  }

  @Test
  void aTimerFiresOnceAndNeverEarly() throws Exception {
    long start = Time.nanoTime();
    var timer = GoTimer.start(SOON);
    Go.async(timer.chan()::receive).await();
    assertTrue(Time.nanoTime() - start >= SOON.toNanos());
    assertSilent(timer.chan());
    assertFalse(timer.stop());
  }

  @Test
  void theValueIsTheTimeDueHoweverLateItIsRead() throws Exception {
    var chan = Time.after(Duration.ZERO);
    Go.sleep(Duration.ofMillis(20));
    Instant due = chan.receive();
    assertTrue(Duration.between(due, Time.now()).toMillis() >= 19);
  }

  @Test
  void zeroAndNegativeDelaysAreDueAtOnce() {
    for (var delay :
        List.of(Duration.ZERO, Duration.ofNanos(-1), Duration.ofSeconds(Long.MIN_VALUE))) {
      assertInstanceOf(Received.Value.class, Time.after(delay).tryReceive());
      var select = new Select();
      assertSame(select.receive(Time.after(delay)), select.poll());
    }
  }

  @Test
  void anEnormousDelayIsPendingForEverAndHoldsUpNoOtherTimer() throws Exception {
    for (var delay : List.of(FOREVER, Duration.ofNanos(Long.MAX_VALUE))) {
      var timer = GoTimer.start(delay);
      var spawn = Time.afterFunc(delay, () -> {});
      assertSilent(timer.chan());
      assertSilent(Ticker.start(delay).chan());
      Time.after(SOON).receive();
      assertTrue(timer.stop());
      assertTrue(spawn.stop());
    }
  }

  @Test
  void anExpiredValueThatNobodyReceivedCanStillBeCalledOff() throws Exception {
    var timer = GoTimer.start(Duration.ZERO);
    assertEquals(List.of(0, 0), List.of(timer.chan().size(), timer.chan().capacity()));
    assertTrue(timer.stop());
    assertFalse(timer.stop());
    assertSilent(timer.chan());
    assertFalse(timer.reset(Duration.ZERO));
    assertTrue(timer.reset(LATE));
    assertSilent(timer.chan());
  }

  @Test
  void aStoppedTimerWaitsForItsReset() throws Exception {
    var timer = GoTimer.stopped();
    assertFalse(timer.stop());
    Goroutine receiver = Go.spawn(() -> timer.chan().receive());
    Await.parked(receiver);
    assertFalse(timer.reset(LATE));
    assertTrue(timer.reset(SOON));
    receiver.join();
  }

  @Test
  void aReceiverThatLeavesDoesNotTakeTheAlarmFromAnother() throws Exception {
    var timer = GoTimer.start(LATE);
    Goroutine stays = Go.spawn(() -> timer.chan().receive());
    Await.parked(stays);
    try (var other = Scheduler.builder().maxProcs(1).build()) {
      other.run(() -> assertSilent(timer.chan()));
    }
    timer.reset(SOON);
    stays.join();
  }

  @Test
  void aSelectWaitsForTheEarliestTimer() throws Exception {
    var select = new Select();
    select.receive(Time.after(LATE));
    var soon = select.receive(Time.after(SOON));
    assertSame(soon, Go.async(select::await).await());
    assertNull(select.poll());
  }

  @Test
  void aTickerServesSeveralReceiversNoFasterThanItsPeriod() throws Exception {
    long start = Time.nanoTime();
    var receivers = new WaitGroup();
    try (var ticker = Ticker.start(SOON)) {
      for (int i = 0; i < 10; i++) {
        receivers.spawn(() -> ticker.chan().receive());
      }
      receivers.await();
    }
    assertTrue(Time.nanoTime() - start >= 10 * SOON.toNanos());
  }

  @Test
  void aSlowReceiverGetsTheFirstMissedTickAndThenOnlyNewOnes() throws Exception {
    try (var ticker = Ticker.start(SOON)) {
      Go.sleep(SOON.multipliedBy(20));
      Instant back = Time.now();
      Instant kept = ticker.chan().receive();
      assertTrue(kept.isBefore(Time.now().minus(SOON.multipliedBy(18))));
      assertTrue(ticker.chan().receive().isAfter(back.minus(SOON)));
    }
  }

  @Test
  void noTickSurvivesAStopOrAReset() throws Exception {
    var ticker = Ticker.start(Duration.ofNanos(1));
    ticker.chan().receive();
    ticker.stop();
    assertSilent(ticker.chan());
    ticker.reset(Duration.ofNanos(1));
    ticker.chan().receive();
    ticker.reset(LATE);
    assertSilent(ticker.chan());
  }

  @Test
  void misuseIsRefusedAndChangesNothing() throws Exception {
    assertThrows(IllegalArgumentException.class, () -> Ticker.start(Duration.ZERO));
    var ticker = Ticker.start(SOON);
    assertThrows(IllegalArgumentException.class, () -> ticker.reset(SOON.negated()));
    ticker.chan().receive();
    assertThrows(NullPointerException.class, () -> Time.afterFunc(SOON, null));
    try (var timer = Time.afterFunc(LATE, () -> {})) {
      assertThrows(IllegalStateException.class, timer::chan);
      assertThrows(NullPointerException.class, () -> timer.reset(null));
      assertTrue(timer.stop());
    }
  }

  @Test
  void afterFuncSpawnsOnItsSchedulerOnceForEachArming() throws Exception {
    Chan<Scheduler> runs = Chan.buffered(10);
    try (var scheduler = Scheduler.builder().maxProcs(1).build()) {
      var timer = scheduler.call(() -> Time.afterFunc(LATE, () -> runs.send(Go.scheduler())));
      assertTrue(timer.reset(SOON));
      assertSame(scheduler, runs.receive());
      assertFalse(timer.stop());
      assertFalse(timer.reset(Duration.ZERO));
      assertSame(scheduler, runs.receive());
      assertSilent(runs);
    }
  }

  @Test
  void afterFuncEitherRunsOrIsStopped() throws Exception {
    var outcomes = new AtomicIntegerArray(5_000);
    try (var scheduler = Scheduler.builder().maxProcs(2).build()) {
      scheduler.run(
          () -> {
            for (int i = 0; i < outcomes.length(); i++) {
              int index = i;
              var timer =
                  Time.afterFunc(
                      Duration.ofNanos(i % 50 * 20L), () -> outcomes.incrementAndGet(index));
              Go.gosched();
              if (timer.stop()) {
                outcomes.incrementAndGet(index);
              }
            }
            // A close would refuse the spawn of a timer that is firing just now.
            Await.until(
                () -> IntStream.range(0, outcomes.length()).allMatch(i -> outcomes.get(i) > 0));
          });
    }
    for (int i = 0; i < outcomes.length(); i++) {
      assertEquals(1, outcomes.get(i), "runs and successful stops of timer " + i);
    }
  }

  /** Go 1.26's order at GOMAXPROCS=1: they fire by deadline, and the last spawned holds runnext. */
  @Test
  void overdueCallbacksRunInGosOrder() throws Exception {
    var order = new ArrayList<Integer>();
    var all = new WaitGroup();
    all.add(5);
    try (var scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
      scheduler.run(
          () -> {
            Semaphore sysmon = holdUpSysmon();
            var timers = new ArrayList<GoTimer>();
            List<Integer> steps = List.of(3, 1, 5, 2, 4);
            for (int k : steps) {
              timers.add(
                  Time.afterFunc(
                      LATE,
                      () -> {
                        order.add(k);
                        all.done();
                      }));
            }
            long end = armWithinOneStep(timers, steps);
            while (Time.nanoTime() < end) {
              Thread.onSpinWait();
            }
            all.await();
            sysmon.release();
          });
    }
    assertEquals(List.of(5, 1, 2, 3, 4), order);
  }

  /** Sysmon fires the timers of a P that computes. This keeps it in one, until the release. */
  private static Semaphore holdUpSysmon() {
    var release = new Semaphore(0);
    var timer =
        new Timer() {
          @Override
          protected void fire(long now) {
            release.acquireUninterruptibly();
          }
        };
    Engine.current().timers().start(timer, Clock.now());
    while (!release.hasQueuedThreads()) {
      Thread.onSpinWait();
    }
    return release;
  }

  /** The OS may stall us between two resets, which would reorder the deadlines themselves. */
  private static long armWithinOneStep(List<GoTimer> timers, List<Integer> steps) {
    long stepNanos = 400_000;
    while (true) {
      long start = Time.nanoTime();
      for (int i = 0; i < timers.size(); i++) {
        timers.get(i).reset(Duration.ofNanos(steps.get(i) * stepNanos));
      }
      if (Time.nanoTime() - start < stepNanos) {
        return start + 6 * stepNanos;
      }
    }
  }
}
