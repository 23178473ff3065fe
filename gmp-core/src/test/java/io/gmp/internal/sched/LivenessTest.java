package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.internal.concurrent.SpinLock;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.testing.Logged;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The engine's own rules: P ownership, the stack word, the lock, sysmon's sleep, the counts. */
final class LivenessTest {
  @AutoClose
  private final Scheduler scheduler =
      Scheduler.builder().name("rules").maxProcs(1).timeSlice(Duration.ofMillis(1)).build();

  private final Engine engine = Schedulers.engine(scheduler);

  @Test
  void sysmonCannotTakeAPFromInsideTheRuntimeAndTheGuardIsReentrant() throws Exception {
    Semaphore woken = new Semaphore(0);
    Goroutine waiter = scheduler.spawn(() -> woken.acquire());
    Await.parked(waiter);
    scheduler.run(
        () -> {
          while (!M.current().reenter()) {
            Go.gosched();
          }
          M m = M.current();
          boolean keptP;
          try {
            woken.release(); // Enters again, and leaves work waiting.
            for (long end = Clock.after(50_000_000); Clock.now() < end; ) {
              Thread.onSpinWait();
            }
            keptP = m.equals(m.p.m) && waiter.state() == Goroutine.State.RUNNABLE;
          } finally {
            m.guard.leave();
          }
          assertTrue(keptP);
        });
    waiter.join();
  }

  @Test
  void aRetakeSetsThePreemptFlagAndLaterWakeUpsAvoidTheLostP() throws Exception {
    try (Scheduler cooperative = Schedulers.cooperative().build()) {
      Semaphore woken = new Semaphore(0);
      Goroutine waiter = cooperative.spawn(() -> woken.acquire());
      Await.parked(waiter);
      cooperative.run(
          () -> {
            M m = M.current();
            while (!m.guard.isLost()) {
              Ms.pinned(() -> Thread.sleep(5));
            }
            while (!m.preempt) {
              Thread.onSpinWait();
            }
            // Put in the runnext of a P that is now idle, the waiter would never run.
            woken.release();
            while (waiter.state() != Goroutine.State.DEAD) {
              Thread.onSpinWait();
            }
            assertTrue(m.guard.isLost());
          });
    }
  }

  @Test
  void theDuplicateWakeUpsOfAStackSamplerRunNothingTwiceAndLoseNothing() throws Exception {
    scheduler.maxProcs(3);
    List<Thread> stacks = new CopyOnWriteArrayList<>();
    Callable<Integer> switcher =
        () -> {
          stacks.add(Thread.currentThread());
          int switches = 0;
          for (; switches < 1_000; switches++) {
            Go.gosched();
            Go.sleep(Duration.ofNanos(switches % 4 * 2_000L));
          }
          return switches;
        };
    List<Task<Integer>> tasks = Stream.generate(() -> scheduler.async(switcher)).limit(8).toList();
    int samples = 0;
    while (samples < 500 || !tasks.stream().allMatch(Task::isDone)) {
      for (Thread stack : stacks) {
        assertNotNull(stack.getStackTrace());
        samples++;
      }
    }
    for (Task<Integer> task : tasks) {
      assertEquals(1_000, task.await());
    }
    assertEquals(0, scheduler.numGoroutine());
  }

  @Test
  void theRuntimesLockNeverUnmountsAGoroutineThatWaitsForIt() throws Exception {
    SpinLock lock = new SpinLock();
    CountDownLatch waiting = new CountDownLatch(1);
    AtomicBoolean rivalRan = new AtomicBoolean();
    try (Logged unused = new Logged();
        Scheduler oneThread = Schedulers.cooperative().maxThreads(1).build()) {
      Task<Boolean> ranMeanwhile;
      lock.lock();
      try {
        ranMeanwhile =
            oneThread.async(
                () -> {
                  Go.spawn(() -> rivalRan.set(true));
                  waiting.countDown();
                  lock.lock();
                  lock.unlock();
                  return rivalRan.get();
                });
        waiting.await();
        Thread.sleep(20);
      } finally {
        lock.unlock();
      }
      assertFalse(ranMeanwhile.await());
    }
  }

  @Test
  void neitherAWakerNorSysmonStartsThreads() throws Exception {
    Set<String> starters = ConcurrentHashMap.newKeySet();
    engine.threads.starter =
        m -> {
          starters.add(Thread.currentThread().getName());
          m.start();
        };
    scheduler.maxProcs(4);
    try (Hogs hogs = new Hogs()) {
      scheduler.run(() -> IntStream.range(0, 4).forEach(unused -> Go.spawn(hogs::spin)));
      hogs.awaitStarted(4);
    }
    assertEquals(Set.of("rules-starter"), starters);
  }

  @Test
  void anIdleSchedulerStopsWakingUpAndWhoeverTakesAPWakesSysmon() throws Exception {
    Await.parked(scheduler.spawn(() -> Go.sleep(Duration.ofDays(1))));
    ThreadMXBean bean = ManagementFactory.getThreadMXBean();
    List<Thread> threads =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().matches("rules-(sysmon|starter|m.*)"))
            .toList();
    assertTrue(threads.size() >= 2);
    long used = -1;
    for (long before = 0; used != before; ) {
      before = used;
      Thread.sleep(150); // Many of sysmon's longest ticks.
      used = threads.stream().mapToLong(t -> bean.getThreadCpuTime(t.threadId())).sum();
    }
    try (Hogs hogs = new Hogs()) {
      scheduler.spawn(hogs::spin);
      hogs.awaitStarted(1);
      // Far sooner than sysmon would wake by itself, to retire stacks.
      assertTrue(scheduler.spawn(() -> {}).join(Duration.ofSeconds(30)));
    }
  }

  @Test
  void anIdlePStealsFromTheRingAndRunnextOfOneThatIsHeld() throws Exception {
    try (Scheduler two = Schedulers.cooperative().maxProcs(2).build()) {
      two.run(
          () -> {
            for (int batch : new int[] {1, 100, 1_000}) {
              AtomicInteger left = new AtomicInteger(batch);
              IntStream.range(0, batch).forEach(unused -> Go.spawn(left::decrementAndGet));
              while (left.get() > 0) {
                Thread.onSpinWait();
              }
            }
          });
      assertTrue(Arrays.stream(Schedulers.engine(two).procs.inUse()).anyMatch(p -> p.steals > 0));
    }
  }

  @Test
  void aQueuedGoroutineHasNoStackButCountsAndKnowsItsParent() throws Exception {
    try (Logged unused = new Logged();
        Scheduler oneThread = Schedulers.cooperative().maxThreads(1).build()) {
      oneThread.run(
          () -> {
            G parent = G.current();
            assertEquals(0, parent.parentId());
            for (int i = 0; i < 5_000; i++) {
              assertEquals(parent.id(), ((G) Go.spawn(() -> {})).parentId());
            }
            assertEquals(5_001, Go.numGoroutine());
            assertEquals(1, Engine.current().stacks.snapshot().size());
          });
    }
  }

  @Test
  void wakeUpsCrossBetweenSchedulersAndPlainThreadsAtEveryStageOfGoingIdle() throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    scheduler.maxProcs(2);
    try (Scheduler other = Scheduler.builder().maxProcs(2).build()) {
      for (int i = 0; i < 1_000; i++) {
        int value = i;
        assertEquals(value, scheduler.call(() -> other.call(() -> value)));
        for (long end = Clock.after(random.nextInt(30_000)); Clock.now() < end; ) {
          Thread.onSpinWait();
        }
      }
    }
  }
}
