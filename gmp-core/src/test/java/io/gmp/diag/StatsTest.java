package io.gmp.diag;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Goroutine.State;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class StatsTest {
  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

  /** One P, which a hog keeps for good. */
  private static Scheduler.Builder wedgeable() {
    return Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO);
  }

  @Test
  void goroutinesAreCountedByStateAndByQueue() {
    try (Scheduler scheduler = wedgeable().build();
        Hogs hogs = new Hogs()) {
      Await.parked(scheduler.spawn(() -> Go.sleep(Duration.ofDays(1))));
      Await.parked(scheduler.spawn(() -> Chan.unbuffered().receive()));
      scheduler.spawn(() -> Go.blocking(() -> new CountDownLatch(1).await(1, TimeUnit.DAYS)));
      Goroutine hog =
          scheduler.spawn(
              () -> {
                for (int i = 0; i < 5; i++) {
                  Go.spawn(() -> {});
                }
                hogs.spin();
              });
      hogs.awaitStarted(1);
      Diagnostics diagnostics = Diagnostics.of(scheduler);
      Await.until(() -> diagnostics.stats().goroutines(State.SYSCALL) == 1);
      scheduler.spawn(() -> {});
      Stats stats = diagnostics.stats();
      assertEquals(
          List.of(0, 6, 1, 1, 2, 0), Stream.of(State.values()).map(stats::goroutines).toList());
      assertEquals(
          List.of(1, 0, 10, 10L, 6, 1),
          List.of(
              stats.maxProcs(),
              stats.idleProcs(),
              stats.goroutines(),
              stats.spawns(),
              stats.runnable(),
              stats.globalQueue()));
      Stats.Proc proc = stats.procs().getFirst();
      assertEquals(
          List.of(false, hog.id(), 5, stats.hooksJdkTimeouts() ? 2 : 1, 5L),
          List.of(proc.idle(), proc.running(), proc.runnable(), proc.timers(), proc.spawns()));
    }
  }

  @Test
  void stealsPreemptionsAndHandOffsAreCountedAndSurviveAResize() {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
        Hogs hogs = new Hogs()) {
      Diagnostics diagnostics = Diagnostics.of(scheduler);
      Stats fresh = diagnostics.stats();
      assertEquals(0, fresh.steals() + fresh.preemptions() + fresh.handOffs() + fresh.spawns());
      scheduler.spawn(
          () -> {
            while (diagnostics.stats().steals() == 0) {
              Go.spawn(() -> {});
            }
            hogs.repeat(() -> {});
          });
      hogs.awaitStarted(1);
      Await.until(() -> diagnostics.stats().preemptions() > 0);
      for (int i = 0; i < 3; i++) {
        scheduler.spawn(hogs::spin);
      }
      hogs.awaitStarted(4);
      hogs.stop();
      Await.until(() -> diagnostics.stats().idleProcs() == 2 && scheduler.numGoroutine() == 0);
      Stats before = diagnostics.stats();
      assertTrue(before.handOffs() > 0 && before.threads() >= 3, before.toString());
      scheduler.maxProcs(1);
      Await.until(() -> diagnostics.stats().procs().size() == 1);
      Stats after = diagnostics.stats();
      assertEquals(
          List.of(before.spawns(), before.steals(), before.preemptions()),
          List.of(after.spawns(), after.steals(), after.preemptions()));
    }
  }

  @Test
  void timeSpentRunnableIsSampledOnlyWhileAskedFor() throws InterruptedException {
    try (Scheduler scheduler = wedgeable().build()) {
      Diagnostics diagnostics = Diagnostics.of(scheduler);
      queueBehindAHog(scheduler, 1);
      assertEquals(Duration.ZERO, diagnostics.stats().runnableTime().percentile(100));
      diagnostics.sampleRunnableTime(true);
      diagnostics.sampleRunnableTime(true);
      long began = System.nanoTime();
      queueBehindAHog(scheduler, 50);
      long took = System.nanoTime() - began;
      diagnostics.sampleRunnableTime(false);
      Stats.Histogram histogram = diagnostics.stats().runnableTime();
      // 250 are expected, with a standard deviation of 15.
      assertTrue(histogram.count() > 150 && histogram.count() < 350, histogram.toString());
      assertTrue(histogram.percentile(50).toMillis() >= 50, histogram.toString());
      assertTrue(histogram.percentile(100).toNanos() <= took * 5 / 4, histogram.toString());
      queueBehindAHog(scheduler, 1);
      assertEquals(histogram, diagnostics.stats().runnableTime());
      assertThrows(IllegalArgumentException.class, () -> histogram.percentile(Double.NaN));
    }
  }

  private static void queueBehindAHog(Scheduler scheduler, long millis)
      throws InterruptedException {
    try (Hogs hogs = new Hogs()) {
      scheduler.spawn(hogs::spin);
      hogs.awaitStarted(1);
      for (int i = 0; i < 4000; i++) {
        scheduler.spawn(() -> {});
      }
      Thread.sleep(millis);
    }
    Await.until(() -> scheduler.numGoroutine() == 0);
  }

  @Test
  @SuppressWarnings("try")
  void theMXBeanLivesAsLongAsItsScheduler() throws Exception {
    String odd = "a,b=\"c\"\n*";
    ObjectName name = new ObjectName("io.gmp:type=Scheduler,name=" + ObjectName.quote(odd));
    try (Scheduler scheduler = wedgeable().name(odd).build();
        Scheduler namesake = wedgeable().name(odd).build()) {
      Diagnostics.of(scheduler).registerMXBean();
      Diagnostics.of(scheduler).registerMXBean();
      assertThrows(IllegalStateException.class, Diagnostics.of(namesake)::registerMXBean);
      Await.parked(scheduler.spawn("waiter", () -> Chan.unbuffered().receive()));
      SchedulerMXBean bean = JMX.newMXBeanProxy(SERVER, name, SchedulerMXBean.class);
      assertEquals(1L, SERVER.getAttribute(name, "Spawns"));
      assertEquals(
          Map.of("RUNNABLE", 0, "RUNNING", 0, "SYSCALL", 0, "WAITING", 1),
          bean.getGoroutinesByState());
      assertTrue(bean.groupedDump().contains("\"waiter\" [chan receive"));
      bean.setRunnableTimeSampled(true);
      assertTrue(bean.isRunnableTimeSampled());
      scheduler.close();
      assertFalse(SERVER.isRegistered(name));
      Diagnostics.of(scheduler).registerMXBean();
      assertFalse(SERVER.isRegistered(name));
    }
  }
}
