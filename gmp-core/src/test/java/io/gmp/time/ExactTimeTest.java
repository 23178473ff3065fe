package io.gmp.time;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Task;
import io.gmp.chan.Select;
import io.gmp.sim.Simulation;
import io.gmp.sync.WaitGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Timers and tickers in virtual time, where each instant can be asserted. */
class ExactTimeTest {
  private static final int SEEDS = 20;
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @Test
  void theValueIsTheTimeDueHoweverLateItIsRead() throws Exception {
    Simulation.run(
        () -> {
          Instant due = Time.now().plus(MINUTE);
          var chan = Time.after(MINUTE);
          Go.sleep(ofHours(1));
          assertEquals(due, chan.receive());
        });
  }

  @Test
  void aSelectWaitsForTheEarliestTimer() throws Exception {
    Simulation.explore(
        SEEDS,
        () -> {
          var select = new Select();
          select.receive(Time.after(MINUTE.plusNanos(1)));
          var soon = select.receive(Time.after(MINUTE));
          assertSame(soon, select.await());
          assertEquals(MINUTE.toNanos(), Time.nanoTime());
          assertNull(select.poll());
        });
  }

  @Test
  void aTickerServesOneOfSeveralReceiversEachPeriod() throws Exception {
    Simulation.explore(
        SEEDS,
        () -> {
          Instant start = Time.now();
          List<Long> minutes = new ArrayList<>();
          var receivers = new WaitGroup();
          try (var ticker = Ticker.start(MINUTE)) {
            for (int i = 0; i < 4; i++) {
              receivers.spawn(
                  () -> minutes.add(Duration.between(start, ticker.chan().receive()).toMinutes()));
            }
            receivers.await();
          }
          assertEquals(List.of(1L, 2L, 3L, 4L), minutes);
          assertEquals(start.plus(ofMinutes(4)), Time.now());
        });
  }

  @Test
  void aSlowReceiverGetsTheFirstMissedTickAndThenNewOnesInPhase() throws Exception {
    Simulation.run(
        () -> {
          Instant start = Time.now();
          try (var ticker = Ticker.start(MINUTE)) {
            Go.sleep(ofMinutes(20).plusSeconds(30));
            assertEquals(start.plus(MINUTE), ticker.chan().receive());
            assertEquals(start.plus(ofMinutes(21)), ticker.chan().receive());
          }
        });
  }

  @Test
  void aResetCountsFromTheReset() throws Exception {
    Simulation.explore(
        SEEDS,
        () -> {
          Instant start = Time.now();
          var timer = GoTimer.start(MINUTE);
          Task<Instant> fired = Go.async(timer.chan()::receive);
          Go.sleep(MINUTE.minusNanos(1));
          assertTrue(timer.reset(MINUTE));
          assertEquals(start.plus(ofMinutes(2)).minusNanos(1), fired.await());
        });
  }

  @Test
  void aStopAtTheVeryInstantSaysWhetherTheCallbackRuns() throws Exception {
    Set<Boolean> stops = new HashSet<>();
    Simulation.explore(
        50,
        () -> {
          var ran = new AtomicBoolean();
          var timer = Time.afterFunc(MINUTE, () -> ran.set(true));
          Go.sleep(MINUTE);
          boolean stopped = timer.stop();
          Go.sleep(MINUTE);
          assertEquals(!stopped, ran.get());
          stops.add(stopped);
        });
    assertEquals(Set.of(true, false), stops);
  }
}
