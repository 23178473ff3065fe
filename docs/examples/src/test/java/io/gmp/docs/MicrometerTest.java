package io.gmp.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.diag.GmpMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.RequiredSearch;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Shows how to publish a scheduler's figures through Micrometer. */
class MicrometerTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();

  private RequiredSearch meter(String name, String scheduler) {
    return registry.get(name).tag("scheduler", scheduler);
  }

  @Test
  void theMetersFollowEachSchedulerAndOutliveACollection() {
    try (Scheduler scheduler = Scheduler.builder().name("web").maxProcs(3).build();
        Scheduler other = Scheduler.builder().name("batch").maxProcs(1).build()) {
      new GmpMetrics(scheduler).bindTo(registry);
      new GmpMetrics(other).bindTo(registry);
      for (int i = 0; i < 5; i++) {
        scheduler.spawn(() -> Go.sleep(Duration.ofDays(1)));
      }
      System.gc();
      assertEquals(5, meter("gmp.goroutines", "web").gauge().value());
      assertEquals(5, meter("gmp.spawns", "web").functionCounter().count());
      assertEquals(3, meter("gmp.procs", "web").gauge().value());
      assertEquals(0, meter("gmp.goroutines", "batch").gauge().value());
      assertEquals(1, meter("gmp.procs", "batch").gauge().value());
    }
  }
}
