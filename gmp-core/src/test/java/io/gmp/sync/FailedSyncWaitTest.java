package io.gmp.sync;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.testing.Await;
import io.gmp.testing.Starving;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A wait that runs out of memory leaves things as one that is interrupted does. */
class FailedSyncWaitTest {
  @Test
  void aWriterLetsTheOthersIn() throws InterruptedException {
    var mutex = new RWMutex();
    mutex.readLock().lock();
    Starving.waitingIn(mutex.writeLock()::lockInterruptibly).starve();
    assertTrue(mutex.readLock().tryLock(), mutex.toString());
    mutex.readLock().unlock();
    mutex.readLock().unlock();
    assertTrue(mutex.writeLock().tryLock(), mutex.toString());
  }

  @Test
  void aLargeRequestMakesWayForTheSmallOneBehindIt() throws InterruptedException {
    var semaphore = new WeightedSemaphore(2);
    semaphore.acquire(1);
    Starving large = Starving.waitingIn(() -> semaphore.acquire(2));
    Goroutine small = Go.spawn(() -> semaphore.acquire(1));
    Await.parked(small);
    large.starve();
    assertTrue(small.join(Duration.ofSeconds(10)));
  }

  @Test
  void aConditionTakesItsLockBack() throws InterruptedException {
    var mutex = new Mutex();
    mutex.lock();
    Starving.waitingIn(mutex.newCondition()::await).starve();
    assertFalse(mutex.tryLock());
  }
}
