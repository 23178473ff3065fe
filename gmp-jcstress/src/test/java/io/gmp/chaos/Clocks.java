package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.chan.Received;
import io.gmp.context.CancelContext;
import io.gmp.context.Context;
import io.gmp.sync.ErrGroup;
import io.gmp.sync.WaitGroup;
import io.gmp.time.GoTimer;
import io.gmp.time.Ticker;
import io.gmp.time.Time;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Acts about timers and deadlines. */
final class Clocks {
  private static final Duration DAY = Duration.ofDays(1);

  private Clocks() {}

  static void timers(Round round, SplittableRandom random) throws Exception {
    Cast cast = new Cast(round, random);
    cast.add(
        Dice.oneOf(random, 1, 1, 2, 20),
        own -> {
          for (int i = 0; i < 12; i++) {
            switch (own.nextInt(4)) {
              case 0 -> sleep(Dice.brief(own));
              case 1 -> stopAndReset(own);
              case 2 -> stopAFunction(own);
              default -> tick(own);
            }
          }
        });
    cast.join();
  }

  private static void sleep(Duration duration) throws InterruptedException {
    long start = System.nanoTime();
    Go.sleep(duration);
    assertTrue(System.nanoTime() - start >= duration.toNanos(), "woke early");
  }

  private static void stopAndReset(SplittableRandom random) throws InterruptedException {
    try (GoTimer timer = GoTimer.start(Dice.brief(random))) {
      boolean fired = timer.chan().tryReceive(Dice.brief(random)) instanceof Received.Value;
      assertEquals(!fired, timer.reset(DAY));
      assertInstanceOf(Received.Empty.class, timer.chan().tryReceive(), "a stale tick");
      timer.reset(Dice.brief(random));
      timer.chan().receive();
    }
  }

  /** The function runs or is stopped. If both, the group's count goes negative, which panics. */
  private static void stopAFunction(SplittableRandom random) throws InterruptedException {
    WaitGroup once = new WaitGroup();
    once.add(1);
    GoTimer timer = Time.afterFunc(Dice.brief(random), once::done);
    Go.sleep(Dice.brief(random));
    if (timer.stop()) {
      once.done();
    }
    once.await();
  }

  private static void tick(SplittableRandom random) throws InterruptedException {
    try (Ticker ticker = Ticker.start(Dice.brief(random).plusNanos(1_000))) {
      ticker.chan().receive();
      ticker.chan().receive();
    }
  }

  /** A tree of contexts ends by a cancel or a deadline, while it is still growing. */
  static void contexts(Round round, SplittableRandom random) throws Exception {
    Duration timeout = random.nextBoolean() ? DAY : Dice.brief(random);
    try (CancelContext root = Context.background().withTimeout(timeout)) {
      Cast cast = new Cast(round, random);
      cast.add(random.nextInt(1, 6), own -> awaitEnd(root, own));
      Go.sleep(Dice.brief(random));
      if (timeout.equals(DAY)) {
        root.cancel();
      }
      cast.join();
    }
  }

  private static void awaitEnd(Context parent, SplittableRandom random) throws Exception {
    AtomicInteger interrupted = new AtomicInteger();
    WaitGroup afterwards = new WaitGroup();
    afterwards.add(1);
    try (CancelContext child = parent.withCancel();
        ErrGroup group = ErrGroup.of(child)) {
      child.afterFunc(afterwards::done);
      for (int i = 0; i < 3; i++) {
        Dice.dawdle(random);
        group.spawn(
            () -> {
              try {
                Go.sleep(DAY);
              } catch (InterruptedException expected) {
                interrupted.incrementAndGet();
              }
            });
      }
      assertNull(child.done().receive());
      group.await();
      afterwards.await();
    }
    assertEquals(3, interrupted.get());
    assertFalse(Thread.interrupted());
  }
}
