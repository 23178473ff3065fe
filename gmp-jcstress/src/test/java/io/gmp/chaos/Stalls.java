package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertSame;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.testing.Hogs;
import io.gmp.testing.Libc;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;

/**
 * Acts in which a P changes hands. Where the round's settings promise that others will run, the
 * goroutine in the way stays there until one has.
 */
final class Stalls {
  private Stalls() {}

  static void soon(SplittableRandom random, Runnable release) {
    Duration delay = Dice.brief(random);
    boolean fromOutside = random.nextBoolean();
    Go.spawn(
        () -> {
          if (fromOutside) {
            Thread.sleep(delay);
          } else {
            Go.sleep(delay);
          }
          release.run();
        });
  }

  static void hogs(Round round, SplittableRandom random) throws Exception {
    Cast cast = new Cast(round, random);
    cast.addGoroutines(
        random.nextInt(1, 5),
        own -> {
          Hogs hog = new Hogs();
          soon(own, hog::stop);
          if (round.overruns && own.nextBoolean()) {
            hog.spin();
          } else if (round.preempts && own.nextInt(4) != 0) {
            hog.repeat(() -> {});
          } else {
            Dice.compute(own.nextInt(4_000_000));
          }
          Go.spawn(() -> {}).join();
        });
    cast.join();
  }

  static void blocked(Round round, SplittableRandom random) throws Exception {
    Cast cast = new Cast(round, random);
    cast.addGoroutines(
        random.nextInt(1, 5),
        own -> {
          for (int i = 0; i < 3; i++) {
            Body call = blockingCall(round, own);
            if (own.nextBoolean()) {
              call.execute();
            } else {
              Go.blocking(
                  () -> {
                    call.execute();
                    return true;
                  });
            }
          }
        });
    cast.join();
  }

  static Body blockingCall(Round round, SplittableRandom random) {
    return switch (round.hasSpareThreads ? random.nextInt(4) : 0) {
      case 1 -> {
        MemorySegment semaphore = Libc.semaphore();
        soon(random, () -> Libc.release(semaphore));
        yield () -> Libc.acquire(semaphore);
      }
      case 2 -> {
        CountDownLatch latch = new CountDownLatch(1);
        soon(random, latch::countDown);
        yield () -> pinned(latch::await);
      }
      case 3 -> () -> pinned(() -> Go.spawn(() -> Go.sleep(Dice.brief(random))).join());
      default -> () -> Libc.sleepMicros(random.nextInt(3_000));
    };
  }

  static void pinned(Body body) throws Exception {
    VirtualThreads.pin();
    try {
      body.execute();
    } finally {
      VirtualThreads.unpin();
    }
  }

  /** Needs no spare thread, since a locked goroutine here waits for no other. */
  static void locked(Round round, SplittableRandom random) throws Exception {
    Cast cast = new Cast(round, random);
    cast.addGoroutines(
        random.nextInt(1, 5),
        own -> {
          Go.lockOSThread();
          Thread carrier = VirtualThreads.currentCarrier();
          for (int i = 0; i < 60; i++) {
            Dice.dawdle(own);
            assertSame(carrier, VirtualThreads.currentCarrier());
          }
          if (own.nextBoolean()) {
            Go.unlockOSThread();
          }
        });
    cast.join();
  }

  static void resizes(Round round, SplittableRandom random) throws Exception {
    Cast cast = new Cast(round, random);
    cast.add(own -> Clocks.timers(round, own));
    cast.add(own -> Spawns.tree(round, own));
    cast.add(
        2,
        own -> {
          for (int i = 0; i < 6; i++) {
            round.scheduler.maxProcs(Round.chooseProcs(own));
            Thread.sleep(Dice.brief(own));
          }
        });
    cast.join();
  }
}
