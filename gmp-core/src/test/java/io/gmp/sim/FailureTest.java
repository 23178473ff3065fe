package io.gmp.sim;

import static io.gmp.sim.Failing.assertHas;
import static io.gmp.sim.Failing.attachedTo;
import static io.gmp.sim.Failing.report;
import static io.gmp.sim.Failing.seedIn;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.chan.ClosedChanException;
import io.gmp.chan.Received;
import io.gmp.sync.Mutex;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.time.Time;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** How a run fails, what it reports, and what it leaves behind. */
class FailureTest {
  @AfterEach
  void forgetSeed() {
    System.clearProperty("gmp.sim.seed");
  }

  private static void closeUnlessClosed(Chan<String> done) {
    if (done.tryReceive() instanceof Received.Empty) {
      done.close();
    }
  }

  private static void twoStoppers() throws InterruptedException {
    var done = Chan.<String>unbuffered();
    var stoppers = new WaitGroup();
    stoppers.spawn(() -> closeUnlessClosed(done));
    stoppers.spawn(() -> closeUnlessClosed(done));
    stoppers.await();
  }

  @Test
  void aPanicIsRethrownWithItsSeedAndSteps() {
    var thrown =
        assertThrows(
            ClosedChanException.class, () -> Simulation.explore(1000, FailureTest::twoStoppers));
    String report = attachedTo(thrown);
    long seed = seedIn(report);
    assertHas(
        report,
        "threw io.gmp.chan.ClosedChanException",
        "Simulation.run(" + seed + "L, body)",
        "was switched out in Chan.",
        "FailureTest.closeUnlessClosed(FailureTest.java:");
    for (int i = 0; i < 10; i++) {
      assertThrows(ClosedChanException.class, () -> Simulation.run(seed, FailureTest::twoStoppers));
    }
    System.setProperty("gmp.sim.seed", " " + seed + "L ");
    assertEquals(
        report,
        attachedTo(
            assertThrows(
                ClosedChanException.class, () -> Simulation.run(FailureTest::twoStoppers))));
  }

  @Test
  void thePropertyPicksTheOneSeedUnlessTheCallNamesIt() throws Exception {
    List<Long> seeds = new ArrayList<>();
    Body note = () -> seeds.add(Simulation.seed());
    System.setProperty("gmp.sim.seed", "-7");
    Simulation.explore(100, note);
    Simulation.run(note);
    Simulation.run(5, note);
    System.setProperty("gmp.sim.seed", " ");
    Simulation.explore(2, note);
    assertEquals(List.of(-7L, -7L, 5L, 0L, 1L), seeds);
    System.setProperty("gmp.sim.seed", "seven");
    var bad = assertThrows(IllegalArgumentException.class, () -> Simulation.run(note));
    assertHas(bad.getMessage(), "gmp.sim.seed", "seven");
  }

  @Test
  void aCheckedFailureIsNotWrapped() {
    var failure = new IOException("disk");
    Body body =
        () -> {
          throw failure;
        };
    assertSame(failure, assertThrows(IOException.class, () -> Simulation.run(-3, body)));
    assertEquals(-3, seedIn(attachedTo(failure)));
  }

  @Test
  void goExitAndAnUnawaitedTaskAreNoFailures() throws Exception {
    Simulation.run(
        () -> {
          var unused = Go.async(() -> List.of().getFirst());
          Go.exit();
        });
  }

  @Test
  void aDeadlockNamesEachWait() {
    report(
        () -> {
          var mutex = new Mutex();
          mutex.lock();
          Go.spawn("locker", mutex::lock);
          Chan.unbuffered().receive();
        },
        "deadlock",
        "goroutine 1 \"main\" blocked [chan receive] in Chan.receive at io.gmp.sim.FailureTest",
        "goroutine 2 \"locker\" blocked [sync.Mutex.Lock]",
        "goroutine 2 \"locker\" [sync.Mutex.Lock]:");
  }

  @Test
  void leftoversFailTheRunAndAreCancelled() {
    List<String> cleanedUp = new ArrayList<>();
    Body leaky =
        () ->
            Go.spawn(
                "sleeper",
                () -> {
                  try {
                    Go.sleep(ofSeconds(1));
                  } catch (InterruptedException cancelled) {
                    Go.sleep(ofHours(1));
                    cleanedUp.add("sleeper");
                  }
                });
    var error = assertThrows(AssertionError.class, () -> Simulation.run(leaky));
    assertHas(error.getMessage(), "1 goroutine left over", "\"sleeper\" blocked [sleep]");
    assertEquals(List.of("sleeper"), cleanedUp);
  }

  @Test
  @SuppressWarnings("LockNotBeforeTry")
  void aGoroutineThatCannotBeInterruptedIsLeftToTheCollector() {
    List<WeakReference<Object>> held = new ArrayList<>();
    report(
        () -> {
          var mutex = new Mutex();
          held.add(new WeakReference<>(mutex));
          mutex.lock();
          mutex.lock();
        },
        "deadlock");
    Await.until(
        () -> {
          System.gc();
          return held.stream().allMatch(mutex -> mutex.refersTo(null));
        });
  }

  @Test
  void aCrowdIsDumpedInGroups() {
    String report =
        report(
            () -> {
              var never = Chan.<String>unbuffered();
              for (int i = 0; i < 1000; i++) {
                Go.spawn(never::receive);
              }
            },
            "1000 goroutines left over",
            "900 goroutines [chan receive");
    assertTrue(report.length() < 10_000, report);
  }

  @Test
  void aLivelockEndsAtTheStepLimitEvenIfItIgnoresInterrupts() {
    for (Body spin : List.<Body>of(Go::checkpoint, Go::gosched, () -> Time.now())) {
      report(
          () -> {
            Simulation.maxSteps(1000);
            while (true) {
              spin.execute();
            }
          },
          "step limit of 1000");
    }
  }

  @Test
  void aGoroutineThatNeverComesBackIsNamed() {
    report(
        () -> {
          Simulation.maxStepTime(ofMillis(200));
          while (!Thread.currentThread().isInterrupted()) {
            Thread.onSpinWait();
          }
        },
        "\"main\" has not come to a gmp call for 200 ms",
        "FailureTest.java:");
  }

  @Test
  void aFailureThatDoesNotRepeatSaysSo() {
    var runs = new AtomicInteger();
    var thrown =
        assertThrows(
            AssertionError.class,
            () -> Simulation.explore(10, () -> assertNotEquals(3, runs.getAndIncrement())));
    assertHas(attachedTo(thrown), "seed 3", "A second run with this seed went differently");
  }

  @Test
  void anInterruptedCallerCallsTheRunOff() throws Exception {
    Thread caller = Thread.currentThread();
    var ended = new CountDownLatch(1);
    Body endless =
        () -> {
          Simulation.maxSteps(Long.MAX_VALUE);
          caller.interrupt();
          try {
            while (true) {
              Go.sleep(ofSeconds(1));
            }
          } finally {
            ended.countDown();
          }
        };
    assertThrows(InterruptedException.class, () -> Simulation.run(endless));
    ended.await();
  }

  @Test
  void misuseIsRefused() throws Exception {
    assertThrows(IllegalStateException.class, Simulation::settle);
    assertThrows(IllegalStateException.class, Simulation::random);
    assertThrows(IllegalArgumentException.class, () -> Simulation.explore(0, () -> {}));
    var escaped = new AtomicReference<Scheduler>();
    Simulation.run(
        () -> {
          escaped.set(Go.scheduler());
          assertThrows(IllegalStateException.class, () -> Simulation.run(() -> {}));
          assertThrows(IllegalStateException.class, () -> Scheduler.builder().build());
          assertThrows(IllegalArgumentException.class, () -> Simulation.maxSteps(0));
          assertThrows(IllegalArgumentException.class, () -> Simulation.maxStepTime(Duration.ZERO));
        });
    assertThrows(RejectedExecutionException.class, () -> escaped.get().spawn(() -> {}));
    assertThrows(IllegalStateException.class, escaped.get()::close);
  }
}
