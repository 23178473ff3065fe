package io.gmp.diag;

import static java.util.Objects.requireNonNull;

import io.gmp.Scheduler;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LaneGauges;
import io.gmp.internal.sched.LaneState;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/**
 * Publishes a scheduler's {@link Stats} through Micrometer, which the application must supply.
 *
 * {@snippet :
 * new GmpMetrics(Go.scheduler()).bindTo(registry);
 * }
 *
 * <p>The gauges are {@code gmp.goroutines}, {@code gmp.runnable}, {@code gmp.procs}, {@code
 * gmp.procs.idle}, {@code gmp.threads} and {@code gmp.threads.idle}. The counters are {@code
 * gmp.spawns}, {@code gmp.steals}, {@code gmp.handoffs}, {@code gmp.preemptions} and {@code
 * gmp.leaked}. Each has the scheduler's name as the tag {@code scheduler}. Reading them visits no
 * goroutine, and they do not keep a closed scheduler alive.
 *
 * <p>Each of the {@link Stats#lanes}, whenever it is built, adds meters with the further tag {@code
 * lane}: the gauges {@code gmp.lane.goroutines}, {@code gmp.lane.runnable} and {@code
 * gmp.lane.waiting}, and the counters {@code gmp.lane.rejected} and {@code gmp.lane.running}, in
 * seconds. Those of a lane that has ended are removed when the next one is built.
 */
public final class GmpMetrics implements MeterBinder {
  private final Scheduler scheduler;
  private final Tags tags;

  /**
   * Creates a binder.
   *
   * @param scheduler the one to publish. Those in one registry need different names
   */
  public GmpMetrics(Scheduler scheduler) {
    this.scheduler = requireNonNull(scheduler, "scheduler");
    tags = Tags.of("scheduler", scheduler.name());
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    gauge(registry, "gmp.goroutines", "Live goroutines", Stats::goroutines);
    gauge(registry, "gmp.runnable", "Goroutines that wait for a P", Stats::runnable);
    gauge(registry, "gmp.procs", "Ps: how many goroutines run at once", Stats::maxProcs);
    gauge(registry, "gmp.procs.idle", "Ps with nothing to do", Stats::idleProcs);
    gauge(registry, "gmp.threads", "Platform threads for goroutines", Stats::threads);
    gauge(registry, "gmp.threads.idle", "Spare platform threads", Stats::idleThreads);
    counter(registry, "gmp.spawns", "Goroutines spawned", Stats::spawns);
    counter(registry, "gmp.steals", "Times a P took work from another", Stats::steals);
    counter(registry, "gmp.handoffs", "Times a P left a blocked or busy thread", Stats::handOffs);
    counter(registry, "gmp.preemptions", "Times a goroutine gave way", Stats::preemptions);
    counter(registry, "gmp.leaked", "Goroutines proven to have leaked", Stats::leaked);
    Inspector inspector = Diagnostics.of(scheduler).inspector;
    LaneMeters lanes = new LaneMeters(inspector, registry, tags);
    inspector.watchLanes(lanes::update);
    lanes.update();
  }

  private void gauge(MeterRegistry registry, String name, String text, ToDoubleFunction<Stats> of) {
    Gauge.builder(name, scheduler, reader(of)).description(text).tags(tags).register(registry);
  }

  private void counter(
      MeterRegistry registry, String name, String text, ToDoubleFunction<Stats> of) {
    FunctionCounter.builder(name, scheduler, reader(of))
        .description(text)
        .tags(tags)
        .register(registry);
  }

  /** A meter holds its subject weakly, and a scheduler lives for as long as it is open. */
  private static ToDoubleFunction<Scheduler> reader(ToDoubleFunction<Stats> figure) {
    return subject -> figure.applyAsDouble(Diagnostics.of(subject).stats());
  }

  /** Keeps one registry's meters in step with the lanes. The scheduler keeps this alive. */
  private static final class LaneMeters {
    private final Inspector inspector;
    private final WeakReference<MeterRegistry> registry;
    private final Tags tags;
    private final Map<LaneState, Published> published = new HashMap<>();

    LaneMeters(Inspector inspector, MeterRegistry registry, Tags tags) {
      this.inspector = inspector;
      this.registry = new WeakReference<>(registry);
      this.tags = tags;
    }

    /** Returns false once the registry is no longer in use. */
    synchronized boolean update() {
      MeterRegistry target = registry.get();
      if (target == null || target.isClosed()) {
        return false;
      }
      Set<LaneState> live = new HashSet<>(inspector.liveLanes());
      // First, since a new lane may have the name of one that has ended.
      for (LaneState lane : List.copyOf(published.keySet())) {
        if (!live.contains(lane)) {
          requireNonNull(published.remove(lane)).ids.forEach(target::remove);
        }
      }
      for (LaneState lane : live) {
        if (!published.containsKey(lane)) {
          Published meters = new Published(inspector, lane, tags);
          published.put(lane, meters);
          meters.bindTo(target);
        }
      }
      return true;
    }
  }

  /** One lane's meters, and their subject. */
  private static final class Published {
    private final Inspector inspector;
    private final LaneState lane;
    private final Tags tags;
    private final List<Meter.Id> ids = new ArrayList<>();

    Published(Inspector inspector, LaneState lane, Tags tags) {
      this.inspector = inspector;
      this.lane = lane;
      this.tags = tags.and("lane", lane.settings().name());
    }

    void bindTo(MeterRegistry registry) {
      gauge(registry, "gmp.lane.goroutines", "Goroutines in the lane", LaneGauges::goroutines);
      gauge(registry, "gmp.lane.runnable", "Goroutines that wait for a P", LaneGauges::runnable);
      gauge(registry, "gmp.lane.waiting", "Entries that wait for a place", LaneGauges::waiting);
      add(
          FunctionCounter.builder("gmp.lane.rejected", this, reader(LaneGauges::rejected))
              .description("Entries refused")
              .tags(tags)
              .register(registry));
      add(
          FunctionCounter.builder("gmp.lane.running", this, reader(all -> all.runningNanos() / 1e9))
              .description("Time on a thread, less blocking calls")
              .baseUnit("seconds")
              .tags(tags)
              .register(registry));
    }

    private void gauge(
        MeterRegistry registry, String name, String text, ToDoubleFunction<LaneGauges> of) {
      add(Gauge.builder(name, this, reader(of)).description(text).tags(tags).register(registry));
    }

    private void add(Meter meter) {
      ids.add(meter.getId());
    }

    private static ToDoubleFunction<Published> reader(ToDoubleFunction<LaneGauges> figure) {
      return subject -> figure.applyAsDouble(subject.inspector.lane(subject.lane));
    }
  }
}
