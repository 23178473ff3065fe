package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.sync.Mutex;
import io.gmp.sync.RWMutex;
import io.gmp.sync.WeightedSemaphore;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Acts about exclusion, with gmp's locks and the JDK's. */
@SuppressWarnings("LockNotBeforeTry")
final class Locks {
  private static final int VISITS = 40;

  /** A place that visitors of a total weight of {@link #CAPACITY} may be in at once. */
  private static final class Room {
    static final int CAPACITY = 8;

    private final AtomicInteger weight = new AtomicInteger();

    void visit(int own, SplittableRandom random) throws InterruptedException {
      assertTrue(weight.addAndGet(own) <= CAPACITY, "too many hold the lock");
      Dice.dawdle(random);
      weight.addAndGet(-own);
    }
  }

  private Locks() {}

  private static void repeat(Round round, SplittableRandom random, Cast.Part visit)
      throws Exception {
    Cast cast = new Cast(round, random);
    cast.add(
        random.nextInt(2, 7),
        own -> {
          for (int i = 0; i < VISITS; i++) {
            visit.play(own);
          }
        });
    cast.join();
  }

  static void mutex(Round round, SplittableRandom random) throws Exception {
    Room room = new Room();
    if (random.nextInt(4) == 0) {
      repeat(
          round,
          random,
          own -> {
            synchronized (room) {
              room.visit(Room.CAPACITY, own);
            }
          });
    } else {
      Lock lock = anyLock(random);
      repeat(round, random, own -> visit(room, lock, Room.CAPACITY, own));
    }
  }

  private static Lock anyLock(SplittableRandom random) {
    return random.nextInt(4) == 0 ? new ReentrantLock() : new Mutex();
  }

  static void readersAndWriters(Round round, SplittableRandom random) throws Exception {
    Room room = new Room();
    RWMutex lock = new RWMutex();
    repeat(
        round,
        random,
        own -> {
          boolean writes = own.nextInt(3) == 0;
          visit(room, writes ? lock.writeLock() : lock.readLock(), writes ? Room.CAPACITY : 1, own);
        });
    assertTrue(lock.writeLock().tryLock());
  }

  private static void visit(Room room, Lock lock, int weight, SplittableRandom random)
      throws Exception {
    AtomicBoolean held = new AtomicBoolean();
    switch (random.nextInt(5)) {
      case 0 -> held.set(lock.tryLock());
      case 1 -> held.set(lock.tryLock(Dice.brief(random).toNanos(), TimeUnit.NANOSECONDS));
      case 2 ->
          Dice.impatiently(
              random,
              () -> {
                lock.lockInterruptibly();
                held.set(true);
              });
      default -> {
        lock.lock();
        held.set(true);
      }
    }
    if (held.get()) {
      room.visit(weight, random);
      lock.unlock();
    }
  }

  static void semaphore(Round round, SplittableRandom random) throws Exception {
    Room room = new Room();
    WeightedSemaphore semaphore = new WeightedSemaphore(Room.CAPACITY);
    repeat(
        round,
        random,
        own -> {
          int weight = own.nextInt(Room.CAPACITY) + 1;
          if (!semaphore.tryAcquire(weight, Dice.brief(own))) {
            semaphore.acquire(weight);
          }
          room.visit(weight, own);
          semaphore.release(weight);
        });
    assertTrue(semaphore.tryAcquire(Room.CAPACITY));
  }

  /** Players take turns in a fixed order, so any lost signal stops them all. */
  static void turns(Round round, SplittableRandom random) throws Exception {
    Lock lock = anyLock(random);
    Condition moved = lock.newCondition();
    int players = random.nextInt(2, 5);
    int[] turn = {0};
    AtomicInteger seats = new AtomicInteger();
    Cast cast = new Cast(round, random);
    cast.add(
        players,
        own -> {
          for (int mine = seats.getAndIncrement(); mine < players * VISITS; mine += players) {
            lock.lock();
            while (turn[0] != mine) {
              if (own.nextInt(4) == 0) {
                Dice.impatiently(own, moved::await);
              } else {
                moved.await();
              }
            }
            turn[0]++;
            moved.signalAll();
            lock.unlock();
          }
        });
    cast.join();
    assertEquals(players * VISITS, turn[0]);
  }
}
