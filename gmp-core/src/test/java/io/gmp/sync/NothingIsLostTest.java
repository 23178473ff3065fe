package io.gmp.sync;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/**
 * Goroutines of two schedulers and a plain thread compete under a rain of interrupts and timeouts.
 * A lock or permit that is lost hangs the run or is missing afterwards; one that is duplicated
 * breaks the count of holders.
 */
class NothingIsLostTest {
  private static final int WORKERS = 9;
  private static final int ROUNDS = 1_500;

  private final AtomicLong held = new AtomicLong();
  private final AtomicInteger interrupts = new AtomicInteger();
  private final AtomicInteger timeouts = new AtomicInteger();

  private interface Round {
    /** Returns false after a timeout. */
    boolean play(SplittableRandom random) throws InterruptedException;
  }

  private void storm(Round round) throws InterruptedException {
    var threads = new CopyOnWriteArrayList<Thread>();
    var failures = new CopyOnWriteArrayList<Throwable>();
    var working = new WaitGroup();
    working.add(WORKERS);
    try (var one = Scheduler.builder().maxProcs(2).freshThreads(true).build();
        var other = Scheduler.builder().maxProcs(1).freshThreads(true).build()) {
      for (int i = 0; i < WORKERS; i++) {
        var random = new SplittableRandom(i);
        Runnable worker =
            () -> {
              threads.add(Thread.currentThread());
              try {
                work(round, random, threads);
              } catch (RuntimeException | AssertionError e) {
                failures.add(e);
              } finally {
                working.done();
              }
            };
        if (i == 0) {
          Thread.ofPlatform().daemon().start(worker);
        } else {
          (i % 3 == 0 ? other : one).spawn(worker);
        }
      }
      working.await();
    }
    assertEquals(List.of(), failures);
    assertTrue(interrupts.get() > 0 && timeouts.get() > 0, "the run met no adversity");
  }

  private void work(Round round, SplittableRandom random, List<Thread> threads) {
    for (int i = 0; i < ROUNDS; i++) {
      if (random.nextInt(4) == 0) {
        threads.get(random.nextInt(threads.size())).interrupt();
      }
      try {
        if (!round.play(random)) {
          timeouts.incrementAndGet();
        }
      } catch (InterruptedException unused) {
        interrupts.incrementAndGet();
      }
    }
  }

  /** Now and then holds on for long enough to starve the others. */
  private void hold(long weight, long capacity, SplittableRandom random) {
    assertTrue(held.addAndGet(weight) <= capacity, "too many holders");
    if (random.nextInt(300) == 0) {
      LockSupport.parkNanos(1_500_000);
    } else if (random.nextInt(4) == 0 && Thread.currentThread().isVirtual()) {
      Go.gosched();
    }
    held.addAndGet(-weight);
  }

  private boolean lockSomehow(Lock lock, long weight, SplittableRandom random)
      throws InterruptedException {
    switch (random.nextInt(3)) {
      case 0 -> lock.lock();
      case 1 -> lock.lockInterruptibly();
      default -> {
        if (!lock.tryLock(random.nextInt(20_000), NANOSECONDS)) {
          return false;
        }
      }
    }
    try {
      hold(weight, WORKERS, random);
    } finally {
      lock.unlock();
    }
    return true;
  }

  @Test
  void mutexOwnership() throws InterruptedException {
    var mutex = new Mutex();
    storm(random -> lockSomehow(mutex, WORKERS, random));
    assertTrue(mutex.tryLock());
  }

  @Test
  void readAndWriteOwnership() throws InterruptedException {
    var mutex = new RWMutex();
    storm(
        random ->
            random.nextInt(3) == 0
                ? lockSomehow(mutex.writeLock(), WORKERS, random)
                : lockSomehow(mutex.readLock(), 1, random));
    assertTrue(mutex.writeLock().tryLock());
  }

  @Test
  void semaphorePermits() throws InterruptedException {
    var semaphore = new WeightedSemaphore(5);
    storm(
        random -> {
          int weight = random.nextInt(6);
          if (random.nextBoolean()) {
            semaphore.acquire(weight);
          } else if (!semaphore.tryAcquire(weight, Duration.ofNanos(random.nextInt(20_000)))) {
            return false;
          }
          try {
            hold(weight, 5, random);
          } finally {
            semaphore.release(weight);
          }
          return true;
        });
    assertTrue(semaphore.tryAcquire(5));
    assertFalse(semaphore.tryAcquire(1));
  }

  /** A lock built on a condition, which hangs if a waiter that gives up swallows a signal. */
  @Test
  void conditionSignals() throws InterruptedException {
    var mutex = new Mutex();
    var freed = mutex.newCondition();
    var taken = new AtomicBoolean();
    storm(
        random -> {
          mutex.lock();
          try {
            while (taken.getAndSet(true)) {
              if (random.nextBoolean()) {
                freed.await();
              } else if (!freed.await(random.nextInt(20_000), NANOSECONDS)) {
                return false;
              }
            }
          } finally {
            mutex.unlock();
          }
          hold(1, 1, random);
          mutex.lock();
          try {
            taken.set(false);
          } finally {
            mutex.unlock();
          }
          freed.signal();
          return true;
        });
  }
}
