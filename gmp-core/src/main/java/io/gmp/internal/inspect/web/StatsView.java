package io.gmp.internal.inspect.web;

import static java.util.Map.entry;

import io.gmp.internal.inspect.Durations;
import io.gmp.internal.inspect.Gauges;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LaneGauges;
import io.gmp.internal.sched.LaneState;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** The figures that the page charts. None of them needs a scan of the goroutines. */
final class StatsView {
  private final Inspector inspector;
  private final QueueAge queueAge;

  /** Tells the page that another server has taken the port. A container repeats its pids. */
  private final String instance = Long.toHexString(ThreadLocalRandom.current().nextLong());

  StatsView(Inspector inspector) {
    this.inspector = inspector;
    queueAge = new QueueAge(inspector);
  }

  Reply read() {
    Gauges stats = inspector.gauges();
    return Reply.json(
        Map.ofEntries(
            entry("name", inspector.name()),
            entry("instance", instance),
            entry("state", state()),
            entry("queuedNanos", queueAge.read(stats.runnable())),
            entry("millis", System.nanoTime() / 1_000_000),
            entry("goroutines", stats.goroutines()),
            entry("runnable", stats.runnable()),
            entry("globalQueue", stats.sharedQueue()),
            entry("threads", stats.threads()),
            entry("idleThreads", stats.idleThreads()),
            entry("spawns", stats.spawns()),
            entry("steals", stats.steals()),
            entry("handOffs", stats.handOffs()),
            entry("preemptions", stats.preemptions()),
            entry("leaked", inspector.leaks().total()),
            entry("sampling", inspector.samplesRunnableTime()),
            entry("runnableNanos", buckets(inspector.runnableTimes())),
            entry("lanes", lanes()),
            entry("procs", stats.procs().stream().map(StatsView::describe).toList())));
  }

  /** The default lane is not worth showing once the others have closed. */
  private List<Map<String, Object>> lanes() {
    List<LaneGauges> lanes = inspector.lanes();
    return lanes.size() < 2 ? List.of() : lanes.stream().map(StatsView::describe).toList();
  }

  private String state() {
    if (inspector.isTerminated()) {
      return "closed";
    }
    return inspector.isClosed() ? "closing" : "open";
  }

  Reply sample(Query query) throws Refusal {
    inspector.sampleRunnableTime(query.number("on", 1, 0, 1) == 1);
    return read();
  }

  private static List<List<Long>> buckets(Durations histogram) {
    return histogram.buckets().entrySet().stream()
        .map(bucket -> List.of(bucket.getKey().toNanos(), bucket.getValue()))
        .toList();
  }

  /** The name alone is no key: a long one is cut, and a closed lane's can be used again. */
  private static Map<String, Object> describe(LaneGauges lane) {
    LaneState.Settings settings = lane.settings();
    return Map.ofEntries(
        entry("key", System.identityHashCode(settings) + "/" + settings.name().hashCode()),
        entry("name", Rows.cut(settings.name())),
        entry("weight", settings.weight()),
        entry("background", settings.background()),
        entry("cap", settings.cap() == LaneState.UNCAPPED ? 0 : settings.cap()),
        entry("runningNanos", lane.runningNanos()),
        entry("goroutines", lane.goroutines()),
        entry("runnable", lane.runnable()),
        entry("waiting", lane.waiting()),
        entry("rejected", lane.rejected()),
        entry("heldUp", lane.heldUp()));
  }

  private static Map<String, Object> describe(Gauges.Proc proc) {
    return Map.ofEntries(
        entry("id", proc.id()),
        entry("idle", proc.idle()),
        entry("running", proc.running()),
        entry("runnable", proc.runnable()),
        entry("timers", proc.timers()),
        entry("steals", proc.steals()),
        entry("handOffs", proc.handOffs()));
  }
}
