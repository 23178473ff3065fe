package io.gmp.diag.internal;

import static java.util.Map.entry;

import io.gmp.diag.Diagnostics;
import io.gmp.diag.Stats;
import io.gmp.internal.sched.Inspector;
import java.util.List;
import java.util.Map;

/** The figures that the page charts. None of them takes a visit to the goroutines. */
record StatsView(Diagnostics diagnostics, Inspector inspector) {
  Reply read() {
    Stats stats = diagnostics.stats();
    return Reply.json(
        Map.ofEntries(
            entry("name", inspector.name()),
            entry("millis", System.nanoTime() / 1_000_000),
            entry("goroutines", stats.goroutines()),
            entry("runnable", stats.runnable()),
            entry("globalQueue", stats.globalQueue()),
            entry("threads", stats.threads()),
            entry("idleThreads", stats.idleThreads()),
            entry("spawns", stats.spawns()),
            entry("steals", stats.steals()),
            entry("handOffs", stats.handOffs()),
            entry("preemptions", stats.preemptions()),
            entry("leaked", stats.leaked()),
            entry("sampling", inspector.samplesRunnableTime()),
            entry("runnableNanos", buckets(stats.runnableTime())),
            entry("procs", stats.procs().stream().map(StatsView::describe).toList())));
  }

  Reply sample(Query query) throws Refusal {
    diagnostics.sampleRunnableTime(query.number("on", 1, 0, 1) == 1);
    return read();
  }

  private static List<List<Long>> buckets(Stats.Histogram histogram) {
    return histogram.buckets().entrySet().stream()
        .map(bucket -> List.of(bucket.getKey().toNanos(), bucket.getValue()))
        .toList();
  }

  private static Map<String, Object> describe(Stats.Proc proc) {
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
