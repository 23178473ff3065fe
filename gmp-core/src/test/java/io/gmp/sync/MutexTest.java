package io.gmp.sync;

import static io.gmp.sync.Goroutines.onOneP;
import static io.gmp.sync.Goroutines.park;
import static io.gmp.sync.Goroutines.runAll;
import static io.gmp.sync.Goroutines.start;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.testing.Await;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

@SuppressWarnings("LockNotBeforeTry") // Holding on, and unlocking elsewhere, is under test.
class MutexTest {
  private final Mutex mutex = new Mutex();
  private int counter;

  @Test
  void excludes() throws InterruptedException {
    runAll(
        10,
        unused ->
            () -> {
              for (int i = 0; i < 5_000; i++) {
                if (i % 3 != 0 || !mutex.tryLock()) {
                  mutex.lock();
                }
                int seen = counter;
                if (i % 64 == 0) {
                  Go.gosched();
                }
                counter = seen + 1;
                mutex.unlock();
              }
            });
    assertEquals(50_000, counter);
  }

  @Test
  void hasNoOwnerAndIsNotReentrant() throws InterruptedException {
    assertTrue(mutex.tryLock());
    assertFalse(mutex.tryLock());
    start(mutex::unlock).await();
    assertTrue(mutex.tryLock());
  }

  @Test
  void unlockingAFreeMutexThrowsAndChangesNothing() {
    var thrown = assertThrows(IllegalStateException.class, mutex::unlock);
    assertEquals("unlock of unlocked Mutex", thrown.getMessage());
    mutex.lock();
    mutex.unlock();
    assertThrows(IllegalStateException.class, mutex::unlock);
    assertTrue(mutex.tryLock());
  }

  @Test
  void timedLockGivesUp() throws InterruptedException {
    assertTrue(mutex.tryLock(-1, DAYS));
    assertFalse(mutex.tryLock(Long.MIN_VALUE, DAYS));
    assertFalse(mutex.tryLock(1, MILLISECONDS));
    var patient = park(() -> assertTrue(mutex.tryLock(Long.MAX_VALUE, DAYS)));
    mutex.unlock();
    patient.succeeds();
  }

  @Test
  void anInterruptedCallerTakesNothing() throws InterruptedException {
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, mutex::lockInterruptibly);
    assertTrue(mutex.tryLock());
    var first = park(mutex::lockInterruptibly);
    var second = park(mutex::lockInterruptibly);
    assertInstanceOf(InterruptedException.class, first.interrupt());
    mutex.unlock();
    second.succeeds();
  }

  @Test
  void plainLockOutlastsAnInterruptAndKeepsIt() throws InterruptedException {
    mutex.lock();
    var waiter =
        park(
            () -> {
              mutex.lock();
              assertTrue(Thread.interrupted());
            });
    waiter.goroutine().cancel();
    mutex.unlock();
    waiter.succeeds();
    assertFalse(mutex.tryLock());
  }

  @Test
  void aWaiterThatIsWokenAndInterruptedPassesItsTurnOn() throws InterruptedException {
    onOneP(
        () -> {
          mutex.lock();
          var first = park(mutex::lockInterruptibly);
          var second = park(mutex::lock);
          mutex.unlock();
          mutex.lock();
          assertInstanceOf(InterruptedException.class, first.interrupt());
          mutex.unlock();
          second.succeeds();
        });
  }

  private Goroutines.Blocked starveOne() throws InterruptedException {
    mutex.lock();
    var waiter = park(mutex::lockInterruptibly);
    Go.sleep(Duration.ofMillis(2));
    mutex.unlock();
    mutex.lock();
    Go.gosched();
    Go.gosched();
    assertEquals("Mutex[locked, starving]", mutex.toString());
    return waiter;
  }

  @Test
  void starvationEndsWhenTheWaitersGiveUp() throws InterruptedException {
    onOneP(
        () -> {
          assertInstanceOf(InterruptedException.class, starveOne().interrupt());
          mutex.unlock();
          assertEquals("Mutex[unlocked]", mutex.toString());
        });
  }

  @Test
  void aLockHandedToAnInterruptedWaiterIsKept() throws InterruptedException {
    onOneP(
        () -> {
          var waiter = starveOne();
          waiter.goroutine().cancel();
          mutex.unlock();
          waiter.succeeds();
          assertEquals("Mutex[locked]", mutex.toString());
        });
  }

  @Test
  void aGreedyHolderDoesNotStarveOthers() throws InterruptedException {
    var stop = new AtomicBoolean();
    mutex.lock();
    var greedy =
        start(
            () -> {
              while (!stop.get()) {
                Go.sleep(Duration.ofNanos(100_000));
                mutex.unlock();
                mutex.lock();
              }
            });
    for (int i = 0; i < 10; i++) {
      mutex.lock();
      mutex.unlock();
      Await.until(() -> !mutex.toString().equals("Mutex[unlocked]"));
    }
    stop.set(true);
    greedy.await();
  }
}
