package io.gmp.internal.sched;

import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.testing.Await;

/** The state that a scheduler must reach by itself, unless it has lost a goroutine or a P. */
public final class Rest {
  private Rest() {}

  /** Waits until no goroutine is left, every P is listed as idle, and no spinner is counted. */
  public static void await(Scheduler scheduler) {
    Engine engine = Schedulers.engine(scheduler);
    Await.until(
        () ->
            engine.shutdown.liveGoroutines() == 0
                && engine.idle.procs() == engine.maxProcs()
                && engine.idle.spinners() == 0
                && !engine.hasQueuedWork());
  }
}
