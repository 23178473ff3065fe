package io.gmp.sync;

import static io.gmp.sync.Goroutines.park;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.testing.Await;
import java.util.List;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;

class RWMutexTest {
  private final RWMutex mutex = new RWMutex();
  private final Lock read = mutex.readLock();
  private final Lock write = mutex.writeLock();

  @Test
  void readersShareAndWritersExclude() {
    assertTrue(read.tryLock());
    assertTrue(read.tryLock());
    assertFalse(write.tryLock());
    read.unlock();
    assertFalse(write.tryLock());
    read.unlock();
    assertTrue(write.tryLock());
    assertFalse(write.tryLock());
    assertFalse(read.tryLock());
    write.unlock();
    assertTrue(read.tryLock());
  }

  @Test
  void readersAndWritersTakeTurns() throws InterruptedException {
    read.lock();
    var firstWriter = park(write::lock);
    assertFalse(read.tryLock());
    var secondWriter = park(write::lock);
    var readers = List.of(park(read::lock), park(read::lock));
    read.unlock();
    firstWriter.succeeds();
    assertEquals("RWMutex[write-locked]", mutex.toString());
    write.unlock();
    for (var reader : readers) {
      reader.succeeds();
    }
    Await.until(() -> mutex.toString().equals("RWMutex[readers=2, a writer waits]"));
    read.unlock();
    read.unlock();
    secondWriter.succeeds();
  }

  @Test
  void aWriterThatGivesUpAdmitsTheReadersBehindIt() throws InterruptedException {
    read.lock();
    var writer = park(write::lockInterruptibly);
    var reader = park(read::lock);
    assertInstanceOf(InterruptedException.class, writer.interrupt());
    reader.succeeds();
    assertFalse(write.tryLock(1, MILLISECONDS));
    assertEquals("RWMutex[readers=2]", mutex.toString());
  }

  @Test
  void aReaderThatGivesUpIsNotCounted() throws InterruptedException {
    write.lock();
    assertFalse(read.tryLock(1, MILLISECONDS));
    assertInstanceOf(InterruptedException.class, park(read::lockInterruptibly).interrupt());
    write.unlock();
    assertTrue(write.tryLock());
  }

  @Test
  void unlockingTheWrongSideThrowsAndChangesNothing() throws InterruptedException {
    assertThrows(IllegalStateException.class, read::unlock);
    assertThrows(IllegalStateException.class, write::unlock);
    read.lock();
    assertThrows(IllegalStateException.class, write::unlock);
    var writer = park(write::lock);
    assertThrows(IllegalStateException.class, write::unlock);
    read.unlock();
    writer.succeeds();
    assertThrows(IllegalStateException.class, read::unlock);
    write.unlock();
    assertEquals("RWMutex[readers=0]", mutex.toString());
  }

  @Test
  void bothSidesOfferConditions() throws InterruptedException {
    for (Lock side : List.of(read, write)) {
      var condition = side.newCondition();
      side.lock();
      var waiter = park(condition::await);
      write.lock();
      condition.signal();
      write.unlock();
      waiter.succeeds();
      side.unlock();
    }
  }
}
