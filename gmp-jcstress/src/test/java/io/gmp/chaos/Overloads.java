package io.gmp.chaos;

import io.gmp.Body;
import io.gmp.testing.Hogs;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Acts in which goroutines change between computing and blocking, or come all at once. */
final class Overloads {
  /** Two such acts at once could each wait for the one overrun that a round allows. */
  private static final Semaphore ONE_AT_A_TIME = new Semaphore(1);

  private Overloads() {}

  /** More hogs than {@code maxOverrun} overrun in turn, and stay blocked until all have. */
  static void hogsThatBlock(Round round, SplittableRandom random) throws Exception {
    if (!round.overrunsOneAtATime) {
      Stalls.hogs(round, random);
      return;
    }
    Cast cast = new Cast(round, random);
    CountDownLatch release = new CountDownLatch(1);
    ONE_AT_A_TIME.acquire();
    try {
      for (int i = random.nextInt(2, 5); i > 0; i--) {
        CountDownLatch overran = new CountDownLatch(1);
        cast.addGoroutines(
            1,
            own -> {
              computeUntilAnotherHasRun(own);
              overran.countDown();
              Stalls.pinned(release::await);
            });
        overran.await();
      }
    } finally {
      ONE_AT_A_TIME.release();
    }
    release.countDown();
    cast.join();
  }

  /** Goroutines come back from calls that cost them their P, and reach no safe point. */
  static void blockedThenComputing(Round round, SplittableRandom random) throws Exception {
    Cast cast = new Cast(round, random);
    cast.addGoroutines(
        random.nextInt(1, 5),
        own -> {
          for (int i = 0; i < 2; i++) {
            Stalls.blockingCall(round, own).execute();
            if (round.overruns) {
              computeUntilAnotherHasRun(own);
            } else {
              Dice.compute(own.nextInt(4_000_000));
            }
          }
        });
    cast.join();
  }

  private static void computeUntilAnotherHasRun(SplittableRandom random) {
    Hogs hog = new Hogs();
    Stalls.soon(random, hog::stop);
    hog.spin();
  }

  /** The quiet lasts about as long as the shortest keep-alive, so reuse races retirement. */
  static void burstsAndQuiet(Round round, SplittableRandom random) throws Exception {
    burst(round, random);
    Thread.sleep(random.nextInt(15, 45));
    burst(round, random);
  }

  /** Each goroutine keeps a stack, and some a thread too, until all have started. */
  private static void burst(Round round, SplittableRandom random) throws Exception {
    int size = Dice.oneOf(random, 8, 80, 300);
    int threads = round.hasSpareThreads ? random.nextInt(8) : 0;
    Tally ended = new Tally(size);
    CountDownLatch all = new CountDownLatch(size);
    Cast cast = new Cast(round, random);
    for (int i = 0; i < size; i++) {
      int index = i;
      Body wait = index < threads ? () -> Stalls.pinned(all::await) : all::await;
      cast.addGoroutines(
          1,
          own -> {
            all.countDown();
            atDepth(Dice.oneOf(own, 0, 0, 50, 700), wait);
            ended.mark(index);
          });
    }
    cast.join();
    ended.assertComplete();
  }

  private static void atDepth(int depth, Body body) throws Exception {
    if (depth == 0) {
      body.execute();
    } else {
      atDepth(depth - 1, body);
    }
  }
}
