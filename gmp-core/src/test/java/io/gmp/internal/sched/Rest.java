package io.gmp.internal.sched;

import io.gmp.Lane;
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

  /** Closes a lane, and waits until it counts no goroutine, entry, P or overrun. */
  public static void close(Lane lane, Scheduler scheduler) {
    List<LaneState> states =
        Schedulers.engine(scheduler).lanes.live().stream()
            .filter(state -> state.settings.name().equals(lane.name()))
            .toList(); // None if it has ended already.
    lane.close();
    states.forEach(state -> Await.until(() -> state.hasEnded() && state.computing == 0));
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
