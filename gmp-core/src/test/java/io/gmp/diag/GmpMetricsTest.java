package io.gmp.diag;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.testing.Logged;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.RequiredSearch;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

/** The meters of lanes, and what meters keep alive. The docs' MicrometerTest has the rest. */
class GmpMetricsTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();

  private RequiredSearch ofLane(String figure, String lane) {
    return registry.get("gmp.lane." + figure).tags("scheduler", "web", "lane", lane);
  }

  @Test
  void eachLaneHasMetersWheneverItIsBuilt() {
    try (Scheduler scheduler = Scheduler.builder().name("web").build();
        Hogs hogs = new Hogs()) {
      scheduler.lane("early").build().spawn(() -> Go.sleep(Duration.ofDays(1)));
      new GmpMetrics(scheduler).bindTo(registry);
      assertEquals(1, ofLane("goroutines", "early").gauge().value());
      long began = System.nanoTime();
      Lane late = scheduler.lane("late").maxProcs(1).limit(4).maxWaiting(2).build();
      late.spawn(hogs::spin);
      hogs.awaitStarted(1);
      for (int i = 0; i < 5; i++) {
        late.spawn(() -> {});
      }
      assertThrows(RejectedExecutionException.class, () -> late.spawn(() -> {}));
      System.gc();
      assertEquals(0, ofLane("goroutines", "default").gauge().value());
      assertEquals(4, ofLane("goroutines", "late").gauge().value());
      assertEquals(3, ofLane("runnable", "late").gauge().value());
      assertEquals(2, ofLane("waiting", "late").gauge().value());
      assertEquals(1, ofLane("rejected", "late").functionCounter().count());
      double seconds = ofLane("running", "late").functionCounter().count();
      assertTrue(seconds > 0 && seconds * 1e9 <= System.nanoTime() - began, seconds + " s");
    }
  }

  @Test
  void lanesThatComeAndGoLeaveNoMetersBehind() {
    registry.config().commonTags("region", "north");
    try (Scheduler scheduler = Scheduler.builder().name("web").build()) {
      new GmpMetrics(scheduler).bindTo(registry);
      assertEquals(0, registry.find("gmp.lane.waiting").gauges().size());
      for (int i = 0; i < 10; i++) {
        scheduler.lane("tenant " + i).build().close();
      }
      scheduler.lane("tenant 9").build().spawn(() -> Go.sleep(Duration.ofDays(1)));
      assertEquals(2, registry.find("gmp.lane.waiting").gauges().size());
      assertEquals(1, ofLane("goroutines", "tenant 9").gauge().value());
    }
  }

  @Test
  void aRegistryThatFailsDoesNotFailTheLane() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().build();
        Logged logged = new Logged()) {
      new GmpMetrics(scheduler).bindTo(registry);
      registry
          .config()
          .onMeterAdded(
              meter -> {
                throw new IllegalStateException("too many meters");
              });
      assertEquals(1, scheduler.lane("api").build().call(() -> 1));
      Await.until(() -> !logged.records().isEmpty());
      assertEquals("too many meters", logged.records().getFirst().getThrown().getMessage());
    }
  }

  private static void awaitCollected(WeakReference<?> reference) {
    Await.until(
        () -> {
          System.gc();
          return reference.refersTo(null);
        });
  }

  private static WeakReference<Scheduler> closedAfterBinding(MeterRegistry lasting) {
    try (Scheduler scheduler = Scheduler.builder().build()) {
      new GmpMetrics(scheduler).bindTo(lasting);
      scheduler.lane("api").build();
      awaitCollected(new WeakReference<>(boundTo(scheduler)));
      return new WeakReference<>(scheduler);
    }
  }

  private static MeterRegistry boundTo(Scheduler scheduler) {
    MeterRegistry own = new SimpleMeterRegistry();
    new GmpMetrics(scheduler).bindTo(own);
    return own;
  }

  @Test
  void neitherARegistryNorASchedulerKeepsTheOtherAlive() {
    awaitCollected(closedAfterBinding(registry));
    Await.until(
        () -> {
          System.gc();
          return Double.isNaN(registry.get("gmp.lane.waiting").tag("lane", "api").gauge().value());
        });
  }
}
