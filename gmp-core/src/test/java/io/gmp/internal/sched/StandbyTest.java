package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.internal.Access;
import io.gmp.testing.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StandbyTest {
  private static final int ROUNDS = 20;

  @Test
  void idleMsTakeThePostBeforeAnyNewThreadDoes() throws InterruptedException {
    try (var scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ofMillis(1)).build()) {
      Engine engine = Access.get().engineOf(scheduler);
      int mostHogs = 0;
      for (int round = 0; round < ROUNDS; round++) {
        mostHogs = Math.max(mostHogs, hogUntilAnMStandsBy(scheduler, engine));
        Await.until(engine.standby::isVacant);
      }
      assertTrue(
          engine.threads.count() < mostHogs + ROUNDS / 2, engine.threads.count() + " threads");
    }
  }

  /** The test plays the standby M of an engine that has no thread. */
  @ParameterizedTest
  @CsvSource({"false, 2147483647, true", "false, 4, false", "true, 2147483647, false"})
  void itRunsTheWokenGoroutinesOfEveryLaneThatCannotBeHeldBack(
      boolean background, int cap, boolean runs) {
    Engine engine = new Engine(Config.DEFAULTS, this);
    var settings = new LaneState.Settings("lane", 100, background, cap);
    G g = new Ms.Nothing();
    g.joinLane(engine.lanes.add(settings, lane -> lane).plain);
    M m = new M(engine, "standby", null);
    engine.standby.assign(m);
    engine.standby.setOpen(true);
    engine.ready.first(g);
    assertEquals(runs, engine.standby.poll(m) != null);
  }

  /** Returns how many hogs it took. They have ended. */
  private static int hogUntilAnMStandsBy(Scheduler scheduler, Engine engine)
      throws InterruptedException {
    var stop = new AtomicBoolean();
    Runnable hog =
        () -> {
          while (!stop.get()) {
            Thread.onSpinWait();
          }
        };
    var hogs = new ArrayList<>(List.of(scheduler.spawn(hog), scheduler.spawn(hog)));
    Await.until(
        () -> {
          if (engine.idle.procs() > 0) {
            hogs.add(scheduler.spawn(hog)); // Nobody stands by beside an idle P.
          }
          return !engine.standby.isVacant();
        });
    stop.set(true);
    for (Goroutine each : hogs) {
      each.join();
    }
    return hogs.size();
  }
}
