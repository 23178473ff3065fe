package io.gmp.sync;

import static io.gmp.sync.Goroutines.park;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class WeightedSemaphoreTest {
  private final WeightedSemaphore semaphore = new WeightedSemaphore(10);

  @Test
  void countsPermits() throws InterruptedException {
    semaphore.acquire(6);
    assertFalse(semaphore.tryAcquire(5));
    assertFalse(semaphore.tryAcquire(5, Duration.ofMillis(1)));
    assertTrue(semaphore.tryAcquire(4, Duration.ZERO));
    assertTrue(semaphore.tryAcquire(0));
    semaphore.release(10);
    assertTrue(semaphore.tryAcquire(10));
  }

  @Test
  void aLargeRequestIsNotOvertaken() throws InterruptedException {
    semaphore.acquire(1);
    var large = park(() -> semaphore.acquire(10));
    var small = List.of(park(() -> semaphore.acquire(1)), park(() -> semaphore.acquire(9)));
    assertFalse(semaphore.tryAcquire(1));
    semaphore.release(1);
    large.succeeds();
    semaphore.release(10);
    for (var waiter : small) {
      waiter.succeeds();
    }
    assertFalse(semaphore.tryAcquire(1));
  }

  @Test
  void cancellingTheHeadServesThoseBehindIt() throws InterruptedException {
    semaphore.acquire(1);
    var large = park(() -> semaphore.acquire(10));
    var small = park(() -> semaphore.acquire(9));
    assertInstanceOf(InterruptedException.class, large.interrupt());
    small.succeeds();
  }

  @Test
  void anOversizeRequestHoldsUpNobody() throws InterruptedException {
    var oversize = park(() -> semaphore.acquire(Long.MAX_VALUE));
    assertTrue(semaphore.tryAcquire(10));
    assertInstanceOf(InterruptedException.class, oversize.interrupt());
  }

  @Test
  void anInterruptedCallerTakesNothingEvenIfItIsFree() {
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, () -> semaphore.acquire(1));
    assertTrue(semaphore.tryAcquire(10));
  }

  @Test
  void misuseThrowsAndChangesNothing() throws InterruptedException {
    assertThrows(IllegalArgumentException.class, () -> new WeightedSemaphore(-1));
    assertThrows(IllegalArgumentException.class, () -> semaphore.acquire(-1));
    assertThrows(IllegalArgumentException.class, () -> semaphore.tryAcquire(-1));
    assertThrows(IllegalArgumentException.class, () -> semaphore.release(-1));
    semaphore.acquire(2);
    assertThrows(IllegalStateException.class, () -> semaphore.release(3));
    assertThrows(IllegalStateException.class, () -> semaphore.release(Long.MAX_VALUE));
    assertFalse(semaphore.tryAcquire(9));
    assertTrue(semaphore.tryAcquire(8));
  }
}
