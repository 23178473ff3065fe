package io.gmp.diag;

import static java.util.Objects.requireNonNull;

import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.internal.Access;
import io.gmp.internal.inspect.Gauges;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.jdk.TimeoutHook;
import io.gmp.internal.sched.G;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/** Adapts an engine's gauges to the public interface. */
final class StatsSnapshot implements Stats {
  private final Inspector inspector;
  private final Gauges gauges;
  private final long leaked;
  private final List<Lane.Stats> lanes;
  private final Histogram runnableTime;
  private volatile @Nullable Map<G.Phase, Integer> byPhase;

  StatsSnapshot(Inspector inspector) {
    this.inspector = inspector;
    gauges = inspector.gauges();
    lanes =
        inspector.lanes().stream().map(Access.get()::statsOf).map(Lane.Stats.class::cast).toList();
    leaked = inspector.leaks().total();
    runnableTime = new HistogramSnapshot(inspector.runnableTimes().buckets());
  }

  @Override
  public int maxProcs() {
    return gauges.procs().size();
  }

  @Override
  public int idleProcs() {
    return gauges.idleProcs();
  }

  @Override
  public int threads() {
    return gauges.threads();
  }

  @Override
  public int spinningThreads() {
    return gauges.spinningThreads();
  }

  @Override
  public int idleThreads() {
    return gauges.idleThreads();
  }

  @Override
  public int goroutines() {
    return Math.clamp(gauges.goroutines(), 0, Integer.MAX_VALUE);
  }

  @Override
  public int goroutines(Goroutine.State state) {
    return switch (requireNonNull(state, "state")) {
      case IDLE, DEAD -> 0;
      case RUNNING -> count(G.Phase.RUNNING);
      case SYSCALL -> count(G.Phase.SYSCALL);
      case WAITING -> count(G.Phase.WAITING);
      case RUNNABLE -> {
        int others = count(G.Phase.RUNNING) + count(G.Phase.SYSCALL) + count(G.Phase.WAITING);
        yield Math.max(0, goroutines() - others);
      }
    };
  }

  private int count(G.Phase phase) {
    Map<G.Phase, Integer> counts = byPhase;
    if (counts == null) {
      counts = inspector.countByPhase();
      byPhase = counts;
    }
    return counts.getOrDefault(phase, 0);
  }

  @Override
  public int runnable() {
    return gauges.runnable();
  }

  @Override
  public int globalQueue() {
    return gauges.sharedQueue();
  }

  @Override
  public long spawns() {
    return gauges.spawns();
  }

  @Override
  public long steals() {
    return gauges.steals();
  }

  @Override
  public long handOffs() {
    return gauges.handOffs();
  }

  @Override
  public long preemptions() {
    return gauges.preemptions();
  }

  @Override
  public long leaked() {
    return leaked;
  }

  @Override
  public boolean hooksJdkTimeouts() {
    return TimeoutHook.isInForce() && !inspector.isSimulated();
  }

  @Override
  public boolean hooksJdkSockets() {
    return inspector.hooksJdkSockets();
  }

  @Override
  public List<Proc> procs() {
    return gauges.procs().stream().<Proc>map(ProcSnapshot::new).toList();
  }

  @Override
  public List<Lane.Stats> lanes() {
    return lanes;
  }

  @Override
  public Histogram runnableTime() {
    return runnableTime;
  }

  @Override
  public String toString() {
    return ("Stats[maxProcs=" + maxProcs() + ", idleProcs=" + idleProcs())
        + (", threads=" + threads() + ", goroutines=" + goroutines() + ", runnable=" + runnable())
        + (", spawns=" + spawns() + ", steals=" + steals() + ", handOffs=" + handOffs())
        + (", preemptions=" + preemptions() + ", leaked=" + leaked + "]");
  }

  record ProcSnapshot(
      int id,
      boolean idle,
      long running,
      int runnable,
      int timers,
      long spawns,
      long steals,
      long handOffs,
      long preemptions)
      implements Proc {
    ProcSnapshot(Gauges.Proc proc) {
      this(
          proc.id(),
          proc.idle(),
          proc.running(),
          proc.runnable(),
          proc.timers(),
          proc.spawns(),
          proc.steals(),
          proc.handOffs(),
          proc.preemptions());
    }
  }

  record HistogramSnapshot(NavigableMap<Duration, Long> buckets) implements Histogram {
    @Override
    public long count() {
      return buckets.values().stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public Duration percentile(double percent) {
      if (!(percent >= 0 && percent <= 100)) {
        throw new IllegalArgumentException("percent must be from 0 to 100: " + percent);
      }
      double wanted = count() * percent / 100;
      long seen = 0;
      for (Map.Entry<Duration, Long> bucket : buckets.entrySet()) {
        seen += bucket.getValue();
        if (seen >= wanted) {
          return bucket.getKey();
        }
      }
      return Duration.ZERO;
    }
  }
}
