package io.gmp.time;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.chan.Received;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.testing.Garbage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Timers in numbers, and in races with their own firing. */
class TimerStressTest {
  private static final Duration LATE = Duration.ofHours(1);

  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
  private final Random random = new Random(1);
  private final AtomicInteger fired = new AtomicInteger();

  @AfterEach
  void close() {
    scheduler.close();
  }

  private Duration briefly() {
    return Duration.ofNanos(random.nextInt(20_000));
  }

  private void dawdle() {
    for (long end = Time.nanoTime() + briefly().toNanos(); Time.nanoTime() < end; ) {
      Thread.onSpinWait();
    }
  }

  @Test
  void eachArmingIsEitherReceivedOrReportedAsCalledOff() throws Exception {
    var timer = GoTimer.stopped();
    var receivers = new ArrayList<Goroutine>();
    for (int i = 0; i < 3; i++) {
      receivers.add(scheduler.spawn(() -> timer.chan().forEach(unused -> fired.incrementAndGet())));
    }
    int expected = raceArmings(timer);
    Await.until(() -> fired.get() >= expected);
    for (Goroutine receiver : receivers) {
      Await.parked(receiver);
    }
    assertEquals(expected, fired.get());
    receivers.forEach(Goroutine::cancel);
  }

  @Test
  void eachArmingEitherSpawnsOrIsReportedAsCalledOff() throws Exception {
    GoTimer timer = scheduler.call(() -> Time.afterFunc(LATE, fired::incrementAndGet));
    timer.stop();
    int expected = raceArmings(timer);
    Await.until(() -> fired.get() >= expected);
    scheduler.close();
    assertEquals(expected, fired.get());
  }

  /** Returns how many of its armings neither a stop nor a reset claimed to have prevented. */
  private int raceArmings(GoTimer timer) {
    int standing = 0;
    for (int i = 0; i < 5_000 || standing < 100; i++) {
      standing += timer.reset(briefly()) ? 0 : 1;
      dawdle();
      if (random.nextBoolean() && timer.stop()) {
        standing--;
      }
    }
    return timer.stop() ? standing - 1 : standing;
  }

  @Test
  void noTickFromBeforeAResetIsReceivedAfterIt() throws Exception {
    var ticker = Ticker.start(LATE);
    Goroutine rival = scheduler.spawn(() -> ticker.chan().forEach(unused -> {}));
    for (int i = 0; i < 5_000; i++) {
      ticker.reset(briefly().plusNanos(1));
      dawdle();
      ticker.reset(LATE);
      assertInstanceOf(Received.Empty.class, ticker.chan().tryReceive());
    }
    rival.cancel();
  }

  @Test
  void timersThatAreMovedAboutAllFireAndNoneEarly() throws Exception {
    int count = 2_000;
    long[] notBefore = new long[count];
    Chan<Long> lateness = Chan.buffered(count);
    scheduler.run(
        () -> {
          var timers = new ArrayList<GoTimer>();
          for (int i = 0; i < count; i++) {
            int id = i;
            timers.add(Time.afterFunc(LATE, () -> lateness.send(Time.nanoTime() - notBefore[id])));
          }
          for (int i = 0; i < 5 * count; i++) {
            timers.get(random.nextInt(count)).reset(LATE.plusSeconds(random.nextInt(-600, 600)));
          }
          for (int i = 0; i < count; i++) {
            long delay = random.nextInt(20_000_000);
            notBefore[i] = Time.nanoTime() + delay;
            assertTrue(timers.get(i).reset(Duration.ofNanos(delay)));
          }
        });
    for (int i = 0; i < count; i++) {
      assertTrue(lateness.receive() >= 0);
    }
  }

  @Test
  void aTimerFiresWhileAPairOfGoroutinesKeepsTheOnlyPBusy() throws Exception {
    scheduler.maxProcs(1);
    Chan<Integer> chan = Chan.unbuffered();
    scheduler.run(
        () -> {
          Go.spawn(() -> chan.forEach(unused -> {}));
          Time.afterFunc(Duration.ofMillis(1), fired::incrementAndGet);
          while (fired.get() == 0) {
            chan.send(0);
          }
          chan.close();
        });
  }

  @Test
  void aCallbackMayStartTheNext() throws Exception {
    var chain = new WaitGroup();
    chain.add(200);
    scheduler.run(() -> countDown(chain, 200));
    chain.await();
  }

  private static void countDown(WaitGroup chain, int left) {
    chain.done();
    if (left > 1) {
      Time.afterFunc(Duration.ZERO, () -> countDown(chain, left - 1));
    }
  }

  @Test
  void aReceiverOutlivesTheSchedulerThatHeldItsAlarm() throws Exception {
    var timer = GoTimer.start(LATE);
    Chan<Instant> result = Chan.buffered(1);
    Await.parked(Go.spawn(() -> result.send(timer.chan().receive())));
    Await.parked(scheduler.spawn(() -> timer.chan().receive()));
    GoTimer spawn = scheduler.call(() -> Time.afterFunc(LATE, fired::incrementAndGet));
    scheduler.close();
    spawn.reset(Duration.ZERO);
    timer.reset(Duration.ofMillis(5));
    result.receive();
    assertEquals(0, fired.get());
  }

  @Test
  void aMillionStoppedTimersLeaveNothingBehind() throws Exception {
    assertLeavesNothing(unused -> Time.afterFunc(LATE, () -> {}).stop());
  }

  @Test
  void norDoAMillionResets() throws Exception {
    GoTimer spawn = scheduler.call(() -> Time.afterFunc(LATE, () -> {}));
    var timer = GoTimer.start(LATE);
    Await.parked(scheduler.spawn(() -> timer.chan().receive()));
    assertLeavesNothing(i -> (i % 2 == 0 ? spawn : timer).reset(LATE.plusNanos(i)));
  }

  @Test
  void norDoTimersAndTickersThatNobodyWaitsOnAnyMore() throws Exception {
    assertLeavesNothing(
        i -> {
          var chan = i % 2 == 0 ? Time.after(LATE) : Ticker.start(LATE).chan();
          try {
            return chan.tryReceive(Duration.ZERO) instanceof Received.Empty;
          } catch (InterruptedException e) {
            throw new AssertionError(e);
          }
        });
  }

  /** A bare entry in a timer heap takes 12 bytes. */
  private void assertLeavesNothing(Function<Integer, Boolean> step) throws InterruptedException {
    int steps = 1_000_000;
    long before = Garbage.liveBytes();
    scheduler.run(
        () -> {
          for (int i = 0; i < steps; i++) {
            assertTrue(step.apply(i));
          }
        });
    long kept = Garbage.liveBytes() - before;
    assertTrue(kept < 5L * steps, kept + " bytes");
  }
}
