package io.gmp.diag;

import static java.util.Objects.requireNonNull;

import io.gmp.Scheduler;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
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
    tags = Tags.of("scheduler", Diagnostics.of(scheduler).inspector.name());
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
}
