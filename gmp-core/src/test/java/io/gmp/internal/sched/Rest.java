package io.gmp.internal.sched;

import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.testing.Await;
import java.util.ArrayList;
import java.util.List;

/** The state that a scheduler must reach by itself, unless it has lost a goroutine or a P. */
public final class Rest {
  private Rest() {}

  /** Waits until no goroutine is left, every P is listed as idle, and no spinner is counted. */
  public static void await(Scheduler scheduler) {
    Engine engine = Schedulers.engine(scheduler);
    Await.until(
        () ->
            engine.goroutines.live() == 0
                && engine.idle.procs() == engine.maxProcs()
                && engine.idle.spinners() == 0
                && !engine.idle.hasQueuedWork());
  }

  /** Ends the stacks that an idle scheduler keeps for reuse, as sysmon would within seconds. */
  public static void retireFreeStacks(Scheduler scheduler) {
    Engine engine = Schedulers.engine(scheduler);
    List<Stack> cached = new ArrayList<>();
    engine.stackPool.takeOrphans(cached);
    engine.idle.takeCachedStacks(cached);
    cached.forEach(Stack::retire);
    engine.stackPool.retire(Integer.MAX_VALUE);
  }
}
