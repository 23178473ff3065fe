package io.gmp.internal.monitor;

import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Idle;
import io.gmp.internal.sched.LaneState;
import io.gmp.internal.sched.Lanes;
import io.gmp.internal.sched.Procs;
import java.util.HashMap;
import java.util.Map;

/** What sysmon does for lanes, besides retaking Ps: it keeps the background's credit, and warns. */
final class LaneWatch {
  private static final long CHECK_NANOS = 1_000_000_000;

  /** Longer than this, sysmon has slept, and so no lane has waited. */
  private static final long MAX_GAP_NANOS = 50_000_000;

  private final Lanes lanes;
  private final Procs procs;
  private final Idle idle;
  private final Config config;

  /** The running time that each lane had at the last check, if it was stuck at its cap then. */
  private Map<LaneState, Long> stuckAt = new HashMap<>();

  private long lastPass;
  private long checkAt;
  private boolean warned;

  LaneWatch(Engine engine) {
    lanes = engine.lanes();
    procs = engine.procs();
    idle = engine.idle();
    config = engine.config();
  }

  void inspect(long now) {
    if (!lanes.areInUse()) {
      return;
    }
    // Idle Ps do not count: if they can get no thread, their share would fill the busy ones.
    int busy = Math.max(1, procs.count() - idle.procs());
    if (lanes.chooser().accrue(busy * Math.min(now - lastPass, MAX_GAP_NANOS))) {
      idle.recheck();
    }
    lastPass = now;
    if (now >= checkAt) {
      checkAt = now + CHECK_NANOS;
      findHeldUp();
    }
  }

  /** A lane is charged at each switch, so a running time that stands still means that none came. */
  private void findHeldUp() {
    Map<LaneState, Long> stuck = new HashMap<>();
    for (LaneState lane : lanes.live()) {
      boolean waits = lane.isAtCap() && procs.runnableIn(lane) > 0;
      Long running = lane.runningNanos();
      if (waits) {
        stuck.put(lane, running);
      }
      lane.setHeldUp(waits && running.equals(stuckAt.get(lane)));
      if (lane.isHeldUp() && !warned) {
        warned = true;
        Log.warn(
            (lane.title() + " of " + config.title() + " is held up: as many goroutines as its")
                + " maxProcs allows have computed for a second with no safe point, and others wait",
            null);
      }
    }
    stuckAt = stuck;
  }
}
