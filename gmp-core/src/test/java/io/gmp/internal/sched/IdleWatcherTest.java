package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.testing.StubPoller;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The test's thread plays the only M of an engine that has not been started. */
final class IdleWatcherTest {
  private final List<Long> timeouts = new ArrayList<>();

  @Test
  void ioIsLookedAtThoughTheNextTimerIsTooNearForThePoller() {
    while (!waitsForANearTimer()) {}
    assertEquals(List.of(0L), timeouts);
  }

  /** Returns false if the timer was due before the wait could begin. */
  private boolean waitsForANearTimer() {
    Engine engine = new Engine(Config.DEFAULTS, this);
    engine.netpoll.install(new QuietSocket());
    M m = new M(engine, "m", engine.idle.takeP(engine.procs.inUse()[0], false));
    m.acceptNextP();
    engine.idle.goIdle(m);
    engine.idle.watch(Clock.after(Netpoll.MIN_BLOCK_NANOS - 1));
    engine.idle.waitAsWatcher(m);
    return engine.idle.isWatcher(m);
  }

  private final class QuietSocket extends StubPoller {
    @Override
    public boolean hasWaiters() {
      return true;
    }

    @Override
    public void poll(long timeoutMillis) {
      timeouts.add(timeoutMillis);
    }
  }
}
