package io.gmp.internal.inspect;

import io.gmp.internal.lane.Admission;
import io.gmp.internal.sched.Accounting;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.LaneState;
import io.gmp.internal.sched.Lanes;
import io.gmp.internal.sched.M;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One lane's figures, each read at its own moment.
 *
 * @param runningNanos with the stretches that are in progress
 * @param goroutines without those that wait for admission
 * @param heldUp whether it is stuck at its cap behind goroutines that never yield
 */
public record LaneGauges(
    LaneState.Settings settings,
    long runningNanos,
    long goroutines,
    long runnable,
    long waiting,
    long rejected,
    boolean heldUp) {

  /** Reads the lanes of {@code engine}, the default one first; none if it has had no other. */
  static List<LaneGauges> readAll(Engine engine, List<M> ms) {
    Lanes lanes = engine.lanes();
    if (!lanes.areInUse()) {
      return List.of();
    }
    Map<LaneState, Long> uncharged = uncharged(ms);
    List<LaneGauges> all = new ArrayList<>();
    long elsewhere = 0;
    for (LaneState lane : lanes.live()) {
      LaneGauges gauges = read(engine, lane, lane.goroutines(), uncharged);
      elsewhere += gauges.goroutines + gauges.waiting;
      all.add(gauges);
    }
    long rest = Math.max(0, engine.goroutines().live() - elsewhere);
    all.addFirst(read(engine, lanes.standard(), rest, uncharged));
    return all;
  }

  static LaneGauges read(Engine engine, LaneState lane, List<M> ms) {
    return read(engine, lane, lane.goroutines(), uncharged(ms));
  }

  private static Map<LaneState, Long> uncharged(List<M> ms) {
    Map<LaneState, Long> nanos = new HashMap<>();
    for (M m : ms) {
      Accounting.forEachUncharged(m, (lane, time) -> nanos.merge(lane, time, Long::sum));
    }
    return nanos;
  }

  private static LaneGauges read(
      Engine engine, LaneState lane, long goroutines, Map<LaneState, Long> uncharged) {
    Admission admission = Admission.of(lane);
    return new LaneGauges(
        lane.settings(),
        lane.reportRunningNanos(uncharged.getOrDefault(lane, 0L)),
        goroutines,
        engine.procs().runnableIn(lane),
        admission == null ? 0 : admission.waiting(),
        admission == null ? 0 : admission.rejected(),
        lane.isHeldUp());
  }
}
