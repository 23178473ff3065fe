package io.gmp.chaos;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Acts of a program that knows only the JDK: its timed waits, and its own virtual threads. */
final class JdkThreads {
  private static final int PERMITS = 12;

  private JdkThreads() {}

  /** Timeouts race the wake-ups that a permit brings, and sleeps have nothing else to end them. */
  static void timeouts(Round round, SplittableRandom random) throws Exception {
    Semaphore permits = new Semaphore(0);
    Cast cast = new Cast(round, random);
    int pairs = Dice.oneOf(random, 1, 1, 2, 10);
    cast.add(
        pairs,
        own -> {
          for (int i = 0; i < PERMITS; i++) {
            Duration nap = Dice.brief(own);
            long start = System.nanoTime();
            Thread.sleep(nap);
            assertTrue(System.nanoTime() - start >= nap.toNanos(), "woke early");
            permits.release();
          }
        });
    cast.add(
        pairs,
        own -> {
          for (int taken = 0; taken < PERMITS; ) {
            long nanos = own.nextBoolean() ? DAYS.toNanos(1) : Dice.brief(own).toNanos() + 1_000;
            taken += permits.tryAcquire(nanos, NANOSECONDS) ? 1 : 0;
          }
        });
    cast.join();
    assertEquals(0, permits.availablePermits());
  }

  /** An interrupt races a thread's start, which is its adoption, and then its timeouts. */
  static void startAndInterrupt(Round round, SplittableRandom random) throws Exception {
    int count = Dice.oneOf(random, 1, 2, 20);
    AtomicInteger ended = new AtomicInteger();
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < count; i++) {
        Duration first = Dice.brief(random);
        Thread thread = Thread.ofVirtual().unstarted(() -> sleepUntilInterrupted(first, ended));
        executor.execute(thread::start);
        Dice.dawdle(random);
        thread.interrupt();
        while (thread.getState() == Thread.State.NEW) {
          Thread.sleep(Duration.ofNanos(50_000));
        }
        thread.join();
      }
    }
    assertEquals(count, ended.get());
  }

  private static void sleepUntilInterrupted(Duration first, AtomicInteger ended) {
    assertEquals(Chaos.ADOPTS, Go.current() != null);
    assertThrows(
        InterruptedException.class,
        () -> {
          Thread.sleep(first);
          Thread.sleep(Duration.ofDays(1));
        });
    ended.incrementAndGet();
  }
}
