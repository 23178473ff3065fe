package io.gmp;

import static io.gmp.testing.ChildProgram.Result.success;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.diag.Diagnostics;
import io.gmp.diag.Stats;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.Garbage;
import io.gmp.testing.GmpCopy;
import io.gmp.testing.Hogs;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A goroutine's timed waits in the JDK are timers of its P. */
final class JdkTimeoutsTest {
  private static final long FOR_EVER = DAYS.toMillis(1);

  /** Waits for something that does not happen. */
  interface TimedWait {
    void expire(long millis) throws Exception;
  }

  static Stream<TimedWait> waits() {
    return Stream.of(
        Thread::sleep,
        millis -> assertNull(new LinkedBlockingQueue<>().poll(millis, MILLISECONDS)),
        millis -> assertFalse(new Semaphore(0).tryAcquire(millis, MILLISECONDS)),
        millis -> {
          try {
            new CompletableFuture<>().get(millis, MILLISECONDS);
          } catch (TimeoutException expected) {
            return;
          }
          throw new AssertionError("no timeout");
        },
        millis -> {
          try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            server.setSoTimeout((int) millis);
            server.accept();
          } catch (SocketTimeoutException expected) {
            return;
          }
          throw new AssertionError("no timeout");
        });
  }

  private static int timers(Scheduler scheduler) {
    return Diagnostics.of(scheduler).stats().procs().stream().mapToInt(Stats.Proc::timers).sum();
  }

  @ParameterizedTest
  @MethodSource("waits")
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "no hook")
  void aWaitIsOneTimerThatAnInterruptRemoves(TimedWait wait) throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build()) {
      assertTrue(Diagnostics.of(scheduler).stats().hooksJdkTimeouts());
      Goroutine waiting = scheduler.spawn(() -> wait.expire(FOR_EVER));
      Await.until(() -> timers(scheduler) == 1);
      waiting.cancel();
      waiting.join();
      assertEquals(0, timers(scheduler));
    }
  }

  @ParameterizedTest
  @MethodSource("waits")
  void aWaitExpiresAndNeverEarly(TimedWait wait) throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build()) {
      long began = System.nanoTime();
      scheduler.run(() -> wait.expire(20));
      assertTrue(System.nanoTime() - began >= MILLISECONDS.toNanos(20));
    }
  }

  @Test
  void theLongestTimeoutDoesNotWrapAround() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      AtomicBoolean woke = new AtomicBoolean();
      Goroutine parked =
          scheduler.spawn(
              () -> {
                LockSupport.parkNanos(Long.MAX_VALUE);
                woke.set(true);
              });
      Await.parked(parked);
      scheduler.run(() -> Thread.sleep(2));
      assertFalse(woke.get());
    }
  }

  @Test
  void aTimedObjectWaitStaysWithTheJdk() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      scheduler.run(() -> waitOnMonitor(1));
      Await.parked(scheduler.spawn(() -> waitOnMonitor(FOR_EVER)));
      assertEquals(0, timers(scheduler));
    }
  }

  @SuppressWarnings("WaitNotInLoop")
  private static void waitOnMonitor(long millis) throws InterruptedException {
    Object monitor = new Object();
    synchronized (monitor) {
      monitor.wait(millis);
    }
  }

  @Test
  void gmpsOwnWaitsAndTheJdksTakeTurnsOnOneGoroutine() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      scheduler.run(
          () -> {
            for (int i = 0; i < 100; i++) {
              Go.sleep(Duration.ofNanos(50_000));
              Thread.sleep(Duration.ofNanos(50_000));
            }
          });
      assertEquals(0, timers(scheduler));
    }
  }

  @Test
  void aSleepEndsWhileLoopsHoldEveryP() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
        Hogs hogs = new Hogs()) {
      scheduler.run(
          () -> {
            Go.spawn(hogs::spin);
            Thread.sleep(5);
          });
    }
  }

  @Test
  void timeoutsThatRaceUnparksInterruptsAndStackTracesLoseNoGoroutine() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build()) {
      CountDownLatch done = new CountDownLatch(8);
      List<Thread> threads = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        SplittableRandom random = new SplittableRandom(i);
        Runnable parks =
            () -> {
              for (int left = 2_000; left > 0; left--) {
                LockSupport.parkNanos(random.nextLong(1, 30_000));
                Thread.interrupted();
              }
              done.countDown();
            };
        threads.add(scheduler.threadFactory().newThread(parks));
      }
      threads.forEach(Thread::start);
      // Half are left to their timers at the end, so that no later wake-up can hide a lost one.
      SplittableRandom random = new SplittableRandom(8);
      for (int i = 0; i < 20_000 && done.getCount() > 4; i++) {
        Thread target = threads.get(random.nextInt(threads.size()));
        switch (i % 3) {
          case 0 -> LockSupport.unpark(target);
          case 1 -> target.interrupt();
          default -> assertTrue(target.getStackTrace().length < 100);
        }
      }
      done.await();
      assertEquals(0, timers(scheduler));
    }
  }

  @Test
  void anOrdinaryVirtualThreadKeepsTheJdksTimers() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      Thread child =
          scheduler.call(
              () ->
                  Thread.startVirtualThread(
                      () -> {
                        LockSupport.parkNanos(1_000);
                        LockSupport.parkNanos(DAYS.toNanos(1));
                      }));
      Await.until(() -> child.getState() == Thread.State.TIMED_WAITING);
      assertEquals(0, timers(scheduler));
      child.interrupt();
      child.join();
    }
  }

  /** Reports whether the hook is in force, and how many timers a sleeper then makes. */
  public static final class Sleeps implements Callable<String> {
    @Override
    public String call() throws InterruptedException {
      try (Scheduler scheduler = Schedulers.cooperative().build()) {
        scheduler.run(() -> Thread.sleep(1));
        Await.parked(scheduler.spawn(() -> Thread.sleep(Duration.ofDays(1))));
        return Diagnostics.of(scheduler).stats().hooksJdkTimeouts()
            + " "
            + Diagnostics.of(scheduler).stats().procs().get(0).timers();
      }
    }

    public static void main(String[] args) throws InterruptedException {
      System.out.println(new Sleeps().call());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", " FALSE "})
  void thePropertyTurnsTheHookOff(String typed) throws Exception {
    assertEquals(success("false 0"), ChildProgram.run(Sleeps.class, "-Dgmp.jdkHooks=" + typed));
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "no hook")
  void everyOneOfTheJdksTimerQueuesIsHooked() throws Exception {
    assertEquals(
        success("true 1"),
        ChildProgram.run(
            Sleeps.class, "-Djdk.virtualThreadScheduler.timerQueues=16", "-Dgmp.jdkHooks="));
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "no hook")
  void aSecondCopyOfGmpSharesTheHookAndCanBeUnloaded() throws Exception {
    assertEquals("true 1", new Sleeps().call());
    Garbage.awaitCollected(sleepInACopy());
    assertEquals("true 1", new Sleeps().call());
  }

  /** On one JDK the timers are elsewhere. On the other they are asked for the wrong time. */
  static final class OnOtherJdks {
    public static void main(String[] args) throws Exception {
      try (GmpCopy moved = GmpCopy.misspelling("DelayedTaskSchedulers", "DelayedTaskSchedulerZ");
          GmpCopy uncalled = GmpCopy.misspelling("toNanos", "toHours")) {
        System.out.println(moved.<Callable<String>>create(Sleeps.class).call());
        System.out.println(uncalled.<Callable<String>>create(Sleeps.class).call());
      }
    }
  }

  @Test
  void aJdkThatDiffersKeepsItsOwnTimers() throws Exception {
    assertEquals(success("false 0 false 0"), ChildProgram.run(OnOtherJdks.class));
  }

  /** The copy that installs the hook is the one that goes. */
  static final class Redeploys {
    public static void main(String[] args) throws Exception {
      Garbage.awaitCollected(sleepInACopy());
      System.out.println(new Sleeps().call());
    }
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "no hook")
  void theCopyThatInstalledTheHookCanBeUnloaded() throws Exception {
    assertEquals(success("true 1"), ChildProgram.run(Redeploys.class));
  }

  private static WeakReference<ClassLoader> sleepInACopy() throws Exception {
    try (GmpCopy copy = new GmpCopy()) {
      assertEquals("true 1", copy.<Callable<String>>create(Sleeps.class).call());
      return new WeakReference<>(copy);
    }
  }
}
