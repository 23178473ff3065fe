package io.gmp.lane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.Parallel;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.LaneState;
import io.gmp.testing.Hogs;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** However a lane keeps the Ps busy, and however little of that is timed, the others get turns. */
final class StarvationTest {
  /** The most steps that a flood takes. Ten of them make a turn. */
  private static final int FLOOD = 500;

  /**
   * Work that needs several separate turns, in a lane that a busy machine cannot put far behind.
   */
  private static final class Victim {
    private final Lane lane;
    private Goroutine latest;
    private int turnsLeft = 10;

    Victim(Scheduler scheduler) {
      lane = scheduler.lane("victim").weight(10_000).build();
      latest = lane.spawn(() -> {});
    }

    /** Asks for the next turn once it has had the last. */
    boolean isDone() {
      if (turnsLeft > 0 && latest.state() == Goroutine.State.DEAD && --turnsLeft > 0) {
        latest = lane.spawn(() -> {});
      }
      return turnsLeft == 0;
    }
  }

  /** Each goroutine of the default lane starts the next and then takes {@code step}. */
  private static boolean endsBesideChain(Scheduler scheduler, Body step) throws Exception {
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    scheduler.spawn(() -> link(FLOOD, new Victim(scheduler), step, ended));
    return ended.get();
  }

  private static void link(int left, Victim victim, Body step, CompletableFuture<Boolean> ended)
      throws Exception {
    if (left == 0 || victim.isDone()) {
      ended.complete(left != 0);
    } else {
      Go.spawn(() -> link(left - 1, victim, step, ended));
      Computing.burn(50);
      step.execute();
    }
  }

  @Test
  void besideRequestsThatMoveToALaneAtOnce() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      Lane api = scheduler.lane("api").build();
      assertTrue(endsBesideChain(scheduler, () -> api.call(() -> 1)));
    }
  }

  /** Two percent of all those Ps would be more than the one thread has. */
  @Test
  void besideTheBackgroundWhenMostPsCanGetNoThread() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(256).maxThreads(1).build()) {
      Callable<Boolean> flood =
          () -> {
            for (int step = 0; step < FLOOD; step++) {
              burnAndYield();
            }
            Victim victim = new Victim(scheduler);
            for (int step = 0; step < FLOOD && !victim.isDone(); step++) {
              burnAndYield();
            }
            return victim.isDone();
          };
      assertTrue(scheduler.lane("batch").background().build().async(flood).get());
    }
  }

  private static void burnAndYield() {
    Computing.burn(50);
    Go.gosched();
  }

  @Test
  void besideGoroutinesThatHandThePOff() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      CountDownLatch release = new CountDownLatch(1);
      Body block =
          () ->
              Go.blocking(
                  () -> {
                    release.await();
                    return null;
                  });
      try {
        assertTrue(endsBesideChain(scheduler, block));
      } finally {
        release.countDown();
      }
    }
  }

  /** Returns what the caller's lane is charged, and so loses of its share, for that many yields. */
  private static long chargeForYields(int yields) {
    LaneState lane = Engine.current().lanes().of(G.current());
    long before = lane.runningNanos();
    for (int i = 0; i < yields; i++) {
      Go.gosched();
    }
    return lane.runningNanos() - before;
  }

  /** It never unmounts, which is where other goroutines are charged. */
  @Test
  void aGoroutineThatIsLockedToItsThreadIsChargedWhenItYields() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      Lane lane = scheduler.lane("locked").build();
      long charged =
          lane.call(
              () -> {
                Go.lockOSThread();
                Go.gosched(); // From here on it surely has a P.
                return chargeForYields(1);
              });
      assertTrue(charged > 0);
    }
  }

  @Test
  void switchesInsideABlockingCallAreChargedToo() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      Lane lane = scheduler.lane("blocking").build();
      long charged = lane.call(() -> Go.blocking(() -> chargeForYields(10_000)));
      assertTrue(charged >= 9_000_000, charged + " ns");
    }
  }

  @Test
  void besideLoopsThatAllOverrun() throws Exception {
    int loops = 30;
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
        Hogs hogs = new Hogs()) {
      Lane lane = scheduler.lane("loops").weight(1).build();
      Lane other = scheduler.lane("other").weight(10_000).build();
      for (int i = 0; i < loops; i++) {
        lane.spawn(hogs::spin);
      }
      for (int turn = 0; turn < 2; turn++) {
        other.spawn(() -> {}).join();
      }
      assertTrue(other.async(hogs::started).get() < loops);
    }
  }

  @Test
  void theBackgroundGoesOnBesideItsOwnEndlessLoop() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
        Hogs hogs = new Hogs()) {
      Lane batch = scheduler.lane("batch").background().build();
      batch.spawn(() -> Computing.burn(5_000)).join(); // The credit is spent.
      batch.spawn(hogs::spin);
      hogs.awaitStarted(1);
      scheduler.run(() -> {}); // The loop has lost its P.
      batch.spawn(() -> {}).join();
    }
  }

  /** The lane is at its cap, so no idle P may steal, and its other P never needs to. */
  @Test
  void aGoroutineBehindAnEndlessLoopGoesToItsLanesOtherP() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().maxProcs(4).build();
        Hogs hogs = new Hogs()) {
      Lane lane = scheduler.lane("batch").maxProcs(2).build();
      CountDownLatch ran = new CountDownLatch(1);
      Body child = ran::countDown;
      AtomicInteger yields = new AtomicInteger();
      lane.spawn(
          () -> {
            while (!hogs.stopped()) {
              yields.incrementAndGet();
              Go.gosched();
            }
          });
      lane.spawn(
          () -> {
            for (int seen = yields.get(); yields.get() == seen; ) {
              Thread.onSpinWait(); // Until the other goroutine has a P of its own.
            }
            Go.spawn(child);
            hogs.spin();
          });
      ran.await();
    }
  }

  @Test
  void aPieceDoesNotWaitBehindThePiecesOfALaneAtItsCap() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
        Hogs hogs = new Hogs()) {
      AtomicInteger heldBack = new AtomicInteger();
      Lane lane = scheduler.lane("batch").maxProcs(1).build();
      lane.spawn(() -> Parallel.invoke(hogs::spin, heldBack::incrementAndGet));
      hogs.awaitStarted(1);
      for (Lane.Builder builder :
          List.of(scheduler.lane("api"), scheduler.lane("capped").maxProcs(1))) {
        CountDownLatch second = new CountDownLatch(1);
        builder.build().spawn(() -> Parallel.invoke(second::await, second::countDown)).join();
      }
      assertEquals(0, heldBack.get(), "a piece passed the cap");
    }
  }
}
