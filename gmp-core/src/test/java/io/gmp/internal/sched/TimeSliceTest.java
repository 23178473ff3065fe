package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Slices and safe points. Overrun is off, so that only a safe point can free the one P. */
final class TimeSliceTest {
  private static final Duration SLICE = Duration.ofMillis(2);

  @AutoClose
  private final Scheduler scheduler =
      Scheduler.builder().maxProcs(1).maxOverrun(0).timeSlice(SLICE).build();

  private final Hogs hogs = new Hogs();

  @AfterEach
  void stopHogs() {
    hogs.stop();
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoint", "sleep", "blocking", "join", "await", "add", "spawn"})
  void aLoopGivesWayAtAnyGmpCall(String call) throws Exception {
    WaitGroup group = new WaitGroup();
    Goroutine finished = scheduler.spawn(() -> {});
    finished.join();
    Body safePoint =
        switch (call) {
          case "checkpoint" -> Go::checkpoint;
          case "sleep" -> () -> Go.sleep(Duration.ZERO);
          case "blocking" -> () -> Go.blocking(() -> 0);
          case "join" -> finished::join;
          case "await" -> group::await;
          case "add" -> () -> group.add(0);
          default -> () -> Go.spawn(() -> {});
        };
    AtomicInteger rivalsRun = new AtomicInteger();
    scheduler.run(
        () -> {
          // Many times over, since a chance hand-off could explain one.
          for (int rivals = 1; rivals <= 5; rivals++) {
            Go.spawn(rivalsRun::incrementAndGet);
            while (rivalsRun.get() < rivals) {
              safePoint.execute();
            }
          }
        });
    assertEquals(5, rivalsRun.get());
  }

  @Test
  void aGoroutineIsNotPreemptedBeforeItsSliceIsOver() throws Exception {
    try (Scheduler usual = Scheduler.builder().maxProcs(1).maxOverrun(0).build()) {
      long start = System.nanoTime();
      usual.spawn(() -> hogs.repeat(() -> {}));
      P p = Schedulers.engine(usual).procs.inUse()[0];
      Await.until(() -> p.preemptions >= 5);
      assertTrue(System.nanoTime() - start >= 5 * Duration.ofMillis(10).toNanos());
      hogs.stop();
    }
  }

  @Test
  void aSliceOfZeroTurnsPreemptionAndOverrunOff() throws Exception {
    try (Scheduler cooperative = Schedulers.cooperative().build()) {
      Runnable nothing = () -> {};
      Body hog = () -> hogs.repeat(nothing);
      cooperative.run(() -> Go.checkpoint()); // Loads classes, which may block.
      cooperative.spawn(
          () -> {
            Ms.holdP();
            hog.execute();
          });
      hogs.awaitStarted(1);
      for (int i = 0; i < 20; i++) {
        cooperative.spawn(hog);
      }
      Thread.sleep(150);
      int started = hogs.started();
      hogs.stop();
      P p = Schedulers.engine(cooperative).procs.inUse()[0];
      assertEquals(0, p.preemptions);
      assertEquals(1, started);
    }
  }

  @Test
  void withoutSlicesARunnextChainStillGivesWay() throws Exception {
    try (Scheduler cooperative = Schedulers.cooperative().build()) {
      cooperative.run(this::playPingPong);
      for (int i = 0; i < 5; i++) {
        cooperative.run(Go::gosched);
      }
      hogs.stop();
    }
  }

  @Test
  void hogsTakeTurnsOnAFewThreads() {
    int count = 20;
    AtomicIntegerArray turns = new AtomicIntegerArray(count);
    AtomicInteger current = new AtomicInteger(-1);
    for (int i = 0; i < count; i++) {
      int me = i;
      scheduler.spawn(
          () -> hogs.repeat(() -> turns.addAndGet(me, current.getAndSet(me) == me ? 0 : 1)));
    }
    Await.until(() -> IntStream.range(0, count).allMatch(i -> turns.get(i) >= 3));
    assertTrue(Schedulers.engine(scheduler).threads.count() < 5);
  }

  @Test
  void aChainOfSpawnsSharesOneSlice() throws Exception {
    assertOthersRunBeside(this::spawnNextLink);
  }

  private void spawnNextLink() {
    if (!hogs.stopped()) {
      Go.spawn(this::spawnNextLink);
    }
  }

  @Test
  void aChainOfWakeUpsSharesOneSlice() throws Exception {
    assertOthersRunBeside(this::playPingPong);
  }

  private void playPingPong() {
    Semaphore ping = new Semaphore(1);
    Semaphore pong = new Semaphore(0);
    Go.spawn(() -> rally(ping, pong));
    Go.spawn(() -> rally(pong, ping));
  }

  /** Reaches no safe point but the dispatch. */
  private void rally(Semaphore mine, Semaphore other) throws InterruptedException {
    while (!hogs.stopped()) {
      mine.acquire();
      other.release();
    }
    other.release();
  }

  /** Checks the ring, the global queue and the timers, while {@code chain} keeps runnext full. */
  private void assertOthersRunBeside(Runnable chain) throws InterruptedException {
    scheduler.run(
        () -> {
          Goroutine inRing = Go.spawn(() -> {});
          chain.run();
          inRing.join();
          for (int i = 0; i < 5; i++) {
            Go.gosched();
            Go.sleep(Duration.ofMillis(1));
          }
        });
    assertTrue(scheduler.call(Go::numGoroutine) > 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"spawn", "unpark"})
  void workFromOutsideGoesAheadOfThoseThatUsedUpASlice(String arrival) throws Exception {
    AtomicLongArray lastRan = startStampingHogs(30);
    for (int round = 0; round < 5; round++) {
      Semaphore go = new Semaphore(arrival.equals("spawn") ? 1 : 0);
      CompletableFuture<long[]> stamps = new CompletableFuture<>();
      Goroutine arriving =
          scheduler.spawn(
              () -> {
                go.acquire();
                stamps.complete(snapshot(lastRan));
              });
      if (arrival.equals("unpark")) {
        Await.parked(arriving);
        go.release();
      }
      assertFewRanSince(System.nanoTime(), stamps.get());
    }
  }

  @Test
  void aSleeperGoesAheadOfThoseThatUsedUpASlice() throws Exception {
    AtomicLongArray lastRan = startStampingHogs(30);
    scheduler.run(
        () -> {
          for (int round = 0; round < 5; round++) {
            long due = System.nanoTime() + 1_000_000;
            Go.sleep(Duration.ofMillis(1));
            assertFewRanSince(due, snapshot(lastRan));
          }
        });
  }

  /** Returns when each hog last ran, once all have used up a slice. */
  private AtomicLongArray startStampingHogs(int count) {
    AtomicLongArray lastRan = new AtomicLongArray(count);
    IntStream.range(0, count)
        .forEach(
            me -> scheduler.spawn(() -> hogs.repeat(() -> lastRan.set(me, System.nanoTime()))));
    hogs.awaitStarted(count);
    return lastRan;
  }

  private static long[] snapshot(AtomicLongArray array) {
    return IntStream.range(0, array.length()).mapToLong(array::get).toArray();
  }

  /** Counts turns rather than time, which a busy machine would stretch. */
  private static void assertFewRanSince(long time, long[] lastRan) {
    long ahead = Arrays.stream(lastRan).filter(stamp -> stamp - time > 0).count();
    assertTrue(ahead <= 5, ahead + " hogs ran first");
  }

  @ParameterizedTest
  @ValueSource(strings = {"yields", "spawns", "wake-ups"})
  void endlessFreshWorkDoesNotStarveAHog(String work) {
    LongAdder steps = new LongAdder();
    Goroutine hog = scheduler.spawn(() -> hogs.repeat(steps::increment));
    hogs.awaitStarted(1);
    for (int i = 0; i < 3; i++) {
      switch (work) {
        case "yields" -> scheduler.spawn(() -> hogs.repeat(Go::gosched));
        case "spawns" -> scheduler.spawn(this::spawnNextLink);
        default -> scheduler.spawn(this::playPingPong);
      }
    }
    for (int turn = 0; turn < 5; turn++) {
      Await.until(() -> hog.state() == Goroutine.State.RUNNABLE);
      long before = steps.sum();
      Await.until(() -> steps.sum() > before);
    }
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors pin")
  void aHogThatHoldsAMonitorIsPreemptedAndKeepsIt() throws Exception {
    Object monitor = new Object();
    scheduler.spawn(
        () -> {
          synchronized (monitor) {
            hogs.repeat(() -> {});
          }
        });
    hogs.awaitStarted(1);
    Task<Boolean> contender =
        scheduler.async(
            () -> {
              synchronized (monitor) {
                return hogs.stopped();
              }
            });
    scheduler.run(() -> Go.sleep(SLICE.multipliedBy(5)));
    hogs.stop();
    assertTrue(contender.await());
  }

  @Test
  void aSafePointKeepsTheInterruptFlagAndTheParkPermit() throws Exception {
    AtomicBoolean rivalRan = new AtomicBoolean();
    scheduler.run(
        () -> {
          Thread.currentThread().interrupt();
          Go.spawn(() -> rivalRan.set(true));
          while (!rivalRan.get()) {
            Go.checkpoint();
          }
          assertTrue(Thread.interrupted());
          LockSupport.park();
        });
  }
}
