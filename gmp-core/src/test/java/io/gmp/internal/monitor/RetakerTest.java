package io.gmp.internal.monitor;

import static org.junit.jupiter.api.Assertions.assertEquals;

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
}
