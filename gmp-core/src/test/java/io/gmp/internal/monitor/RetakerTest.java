package io.gmp.internal.monitor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Ms;
import io.gmp.internal.sched.P;
import io.gmp.internal.timer.Timer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The test plays sysmon and the Ms, since a real P may stall at any pass. */
final class RetakerTest {
  @Test
  void theTimersOfAStalledPFireThoughAnotherPIsMoving() {
    Engine engine = new Engine(new Config("test", 2, 0, 10, 0, 1 << 20, false, 1), this);
    Retaker retaker = new Retaker(engine);
    P[] procs = engine.procs().inUse();
    List<P> fired = new ArrayList<>();
    for (P p : procs) {
      Ms.occupy(engine, p);
      Timer timer =
          new Timer() {
            @Override
            protected void fire(long now) {
              fired.add(p);
            }
          };
      p.timers().add(timer, Clock.now());
    }
    for (long pass = 1; pass <= 2; pass++) {
      Ms.dispatch(procs[1]);
      retaker.inspect(pass, false);
    }
    assertEquals(List.of(procs[0]), fired);
  }

  /** Its latest link has hardly run, and as a preempted goroutine it would wait for many slices. */
  @Test
  void aChainThatUsesUpItsSliceEndsAtASwitchAndOnlyAHogIsPreempted() {
    long slice = 1_000;
    Engine engine = new Engine(new Config("test", 1, slice, 10, 0, 1 << 20, false, 1), this);
    Retaker retaker = new Retaker(engine);
    P p = engine.procs().inUse()[0];
    Ms.occupy(engine, p);
    retaker.inspect(1, false);

    Ms.dispatchNext(p);
    retaker.inspect(1 + slice, false);
    assertTrue(Ms.isSliceOver(p));
    assertFalse(Ms.isAskedToYield(p));

    retaker.inspect(2 + slice, false);
    assertTrue(Ms.isAskedToYield(p));
  }
}
