package io.gmp.adoption;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.diag.Diagnostics;
import io.gmp.diag.GoroutineInfo;
import io.gmp.diag.Profile;
import io.gmp.internal.jdk.JdkFeatures;
import io.gmp.testing.Await;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

/** Diagnostics see an adopted thread as they do any goroutine. */
final class AdoptedDiagnosticsTest {
  @Test
  void allChecksPass() throws Exception {
    Adopting.assertAllPass(Checks.class, "-XX:TieredStopAtLevel=1", "-Dgmp.debug=accounting=1");
  }

  static final class Checks {
    private static Diagnostics awaitOneWaiting() {
      Diagnostics diagnostics = Diagnostics.of(Go.scheduler());
      Await.until(
          () ->
              Go.numGoroutine() == 1
                  && diagnostics.stats().goroutines(Goroutine.State.WAITING) == 1);
      return diagnostics;
    }

    public static void itInheritsLabelsAndShowsTheUsersClass() throws Exception {
      var release = new CountDownLatch(1);
      try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
        Body task = () -> release.await();
        Runnable start = () -> executor.execute(task);
        Go.withLabel("tenant", "acme", () -> Thread.startVirtualThread(start)).join();
        GoroutineInfo info = awaitOneWaiting().goroutines().getFirst();
        release.countDown();
        assertEquals(
            List.of(Map.of("tenant", "acme"), "CountDownLatch", Checks.class.getName()),
            List.of(info.labels(), info.waitsFor(), info.createdBy()));
      }
    }

    public static void itShowsItsLaneAndTheNameAndIdThatLogsPrint() throws Exception {
      var release = new Semaphore(0);
      try (Lane lane = Go.scheduler().lane("batch").build()) {
        Runnable task =
            () -> {
              Thread.currentThread().setName("renamed");
              release.acquireUninterruptibly();
            };
        Thread thread = lane.call(() -> Thread.ofVirtual().name("first").start(task));
        GoroutineInfo info = awaitOneWaiting().goroutines().getFirst();
        release.release();
        assertEquals(
            List.of("batch", "renamed", thread.threadId()),
            List.of(info.lane(), info.name(), info.threadId()));
      }
    }

    private static void burnUntil(AtomicBoolean stop) {
      while (!stop.get()) {
        Thread.onSpinWait();
      }
    }

    public static void itsCpuTimeIsCountedAndLabelled() throws Exception {
      var stop = new AtomicBoolean();
      var self = new CompletableFuture<Goroutine>();
      Runnable task =
          () -> {
            self.complete(Go.current());
            burnUntil(stop);
          };
      try (Profile cpu = Diagnostics.of(Go.scheduler()).cpuProfile(Duration.ofMillis(2))) {
        Thread thread = Go.withLabel("tenant", "acme", () -> Thread.startVirtualThread(task));
        Await.until(() -> cpu.text().contains(".burnUntil\t"));
        stop.set(true);
        thread.join();
        for (String paragraph : cpu.text().split("\n\n", -1)) {
          assertTrue(
              !paragraph.contains(".burnUntil\t") || paragraph.contains("{\"tenant\": \"acme\"}"),
              paragraph);
        }
      }
      assertTrue(self.get().runningTime().isPositive());
    }

    public static void itsDeadlockIsFoundAndItsWaitsAreProfiled() throws Exception {
      Diagnostics diagnostics = Diagnostics.of(Go.scheduler());
      var lock = new ReentrantLock();
      Object other = JdkFeatures.monitorsPin() ? new ReentrantLock() : new Object();
      var bothHold = new Phaser(2);
      Runnable lockFirst =
          () -> {
            lock.lock();
            bothHold.arriveAndAwaitAdvance();
            holding(other, lock::unlock);
          };
      Runnable thenLock =
          () -> {
            bothHold.arriveAndAwaitAdvance();
            assertThrows(InterruptedException.class, lock::lockInterruptibly);
          };
      try (Profile blocks = diagnostics.blockProfile()) {
        Thread a = Thread.ofVirtual().name("a").start(lockFirst);
        Thread b = Thread.ofVirtual().name("b").start(() -> holding(other, thenLock));
        Await.until(() -> !diagnostics.lockCycles().isEmpty());
        List<GoroutineInfo> cycle = diagnostics.lockCycles().getFirst();
        assertEquals(List.of("a", "b"), cycle.stream().map(GoroutineInfo::name).toList());
        assertEquals(cycle.getFirst().id(), cycle.getLast().ownerId());
        Await.until(() -> diagnostics.stats().idleProcs() == 2);
        b.interrupt();
        a.join();
        b.join();
        String text = blocks.text();
        assertTrue(text.contains("(ReentrantLock)]"), text);
        assertEquals(!JdkFeatures.monitorsPin(), text.contains("[synchronized]"), text);
      }
    }

    private static void holding(Object lockOrMonitor, Runnable action) {
      if (lockOrMonitor instanceof ReentrantLock lock) {
        lock.lock();
        action.run();
        lock.unlock();
      } else {
        synchronized (lockOrMonitor) {
          action.run();
        }
      }
    }

    public static void itsLeakCanBeProven() {
      Thread.ofVirtual().name("stuck").start(() -> new CompletableFuture<>().join());
      Diagnostics diagnostics = awaitOneWaiting();
      Await.until(() -> !diagnostics.allLeaks().isEmpty());
      assertEquals("stuck", diagnostics.allLeaks().getFirst().name());
    }
  }
}
