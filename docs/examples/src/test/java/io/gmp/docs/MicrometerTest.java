package io.gmp.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.diag.Diagnostics;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Shows how to publish a scheduler's figures through Micrometer. */
class MicrometerTest {
  static void bind(Scheduler scheduler, MeterRegistry registry) {
    Diagnostics diagnostics = Diagnostics.of(scheduler);
    Gauge.builder("gmp.goroutines", () -> diagnostics.stats().goroutines()).register(registry);
    Gauge.builder("gmp.runnable", () -> diagnostics.stats().runnable()).register(registry);
    // A counter holds its subject weakly, so give it one that lives on.
    FunctionCounter.builder("gmp.spawns", scheduler, s -> Diagnostics.of(s).stats().spawns())
        .register(registry);
  }

  @Test
  void theMetersFollowTheSchedulerAndOutliveACollection() {
    MeterRegistry registry = new SimpleMeterRegistry();
    try (Scheduler scheduler = Scheduler.builder().build()) {
      bind(scheduler, registry);
      for (int i = 0; i < 3; i++) {
        scheduler.spawn(() -> Go.sleep(Duration.ofDays(1)));
      }
      System.gc();
      assertEquals(3, registry.get("gmp.goroutines").gauge().value());
      assertEquals(3, registry.get("gmp.spawns").functionCounter().count());
    }
    assertEquals(0, registry.get("gmp.goroutines").gauge().value());
    assertEquals(0, registry.get("gmp.runnable").gauge().value());
  }
}
