package io.gmp.sync;

import static io.gmp.sync.Goroutines.onOneP;
import static io.gmp.sync.Goroutines.park;
import static io.gmp.sync.Goroutines.runAll;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Goroutine;
import java.time.Instant;
import java.util.Date;
import java.util.concurrent.locks.Condition;
import org.junit.jupiter.api.Test;

// These waits never end spuriously, which is under test.
@SuppressWarnings({"WaitNotInLoop", "LockNotBeforeTry"})
class CondTest {
  private final Mutex mutex = new Mutex();
  private final Condition condition = mutex.newCondition();
  private int turn;

  private void awaitOnce() throws InterruptedException {
    mutex.lock();
    try {
      condition.await();
    } finally {
      mutex.unlock();
    }
  }

  @Test
  void eachSignalReleasesTheOldestAlone() throws InterruptedException {
    var first = park(this::awaitOnce);
    var second = park(this::awaitOnce);
    condition.signal();
    first.succeeds();
    assertEquals(Goroutine.State.WAITING, second.goroutine().state());
    condition.signal();
    second.succeeds();
  }

  @Test
  void signalsAreNotRemembered() throws InterruptedException {
    condition.signal();
    condition.signalAll();
    mutex.lock();
    assertFalse(condition.await(1, MILLISECONDS));
    assertTrue(condition.awaitNanos(1_000) <= 0);
    assertTrue(condition.awaitNanos(Long.MIN_VALUE) <= 0);
    assertFalse(condition.awaitUntil(Date.from(Instant.EPOCH)));
    assertFalse(mutex.tryLock());
  }

  @Test
  void aLaterWaiterCannotStealASignal() throws InterruptedException {
    var first = park(this::awaitOnce);
    mutex.lock();
    condition.signal();
    assertFalse(condition.await(1, MILLISECONDS));
    mutex.unlock();
    first.succeeds();
  }

  @Test
  void aSignalledTimedWaitReportsTimeLeft() throws InterruptedException {
    mutex.lock();
    var waiter = park(() -> assertTrue(condition.awaitNanos(Long.MAX_VALUE) > 0));
    condition.signal();
    waiter.succeeds();
  }

  @Test
  void broadcastsPassATurnRound() throws InterruptedException {
    runAll(
        8,
        me ->
            () -> {
              for (int round = 0; round < 200; round++) {
                mutex.lock();
                while (turn % 8 != me) {
                  condition.awaitUninterruptibly();
                }
                turn++;
                mutex.unlock();
                condition.signalAll();
              }
            });
    assertEquals(1_600, turn);
  }

  @Test
  void anInterruptedWaiterHasTheLockAndUsesNoSignal() throws InterruptedException {
    var first = park(this::awaitOnce);
    var second = park(this::awaitOnce);
    assertInstanceOf(InterruptedException.class, first.interrupt());
    condition.signal();
    second.succeeds();
  }

  @Test
  void aSignalOutranksALaterInterrupt() throws InterruptedException {
    onOneP(
        () -> {
          var waiter =
              park(
                  () -> {
                    awaitOnce();
                    assertTrue(Thread.interrupted());
                  });
          condition.signal();
          waiter.goroutine().cancel();
          waiter.succeeds();
        });
  }

  @Test
  void waitingWithoutTheLockThrowsAndLeavesNoWaiter() throws InterruptedException {
    assertThrows(IllegalStateException.class, condition::await);
    var waiter = park(this::awaitOnce);
    condition.signal();
    waiter.succeeds();
  }
}
