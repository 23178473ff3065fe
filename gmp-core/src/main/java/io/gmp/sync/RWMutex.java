package io.gmp.sync;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.wait.WaitList;
import io.gmp.internal.wait.WaitReason;
import io.gmp.internal.wait.Waiter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/**
 * A lock for many readers or one writer, like {@code sync.RWMutex}. Neither side starves: a waiting
 * writer keeps new readers out, and its unlock admits all of them ahead of the next writer.
 *
 * <p>Both locks behave as a {@link Mutex} does: they have no owner, they offer conditions, and
 * unlocking one that is not locked throws {@link IllegalStateException}. Neither is reentrant: a
 * second read lock deadlocks if a writer came in between. There is no upgrade or downgrade.
 *
 * {@snippet :
 * mutex.readLock().lock();
 * try {
 *   return routes.get(path);
 * } finally {
 *   mutex.readLock().unlock();
 * }
 * }
 */
public final class RWMutex implements ReadWriteLock {
  /*
   * Writers first take an inner mutex, so the state word tracks at most one. A thread that must wait
   * sets its bit and lists itself while it holds the guard. A releaser that sees the bit takes the
   * guard, makes the waiters holders, and then wakes them.
   */

  /** A writer holds the lock or waits for it, so no reader may enter. */
  private static final long WRITER = 1;

  /** That writer holds the lock. */
  private static final long WRITING = 2;

  /** Readers are listed, or were until they gave up. Set only beside {@link #WRITER}. */
  private static final long READERS_WAIT = 4;

  /** One reader that holds the lock. */
  private static final long READER = 8;

  private static final VarHandle STATE = Fields.handle(MethodHandles.lookup(), "state", long.class);

  private final Mutex turn = new Mutex();
  private final SpinLock guard = new SpinLock();
  private final WaitList waitingReaders = new WaitList(guard);
  private final WaitList waitingWriter = new WaitList(guard);

  /** Empty outside the guard. A field, so that a writer can unlock when the heap is full. */
  private final WaitList admittedReaders = new WaitList(guard);

  private final Lock readLock = new ReadLock();
  private final Lock writeLock = new WriteLock();

  private volatile long state;

  /** Creates an unlocked mutex. */
  public RWMutex() {}

  /** Returns the shared lock: Go's {@code RLock} and {@code RUnlock}. */
  @Override
  public Lock readLock() {
    return readLock;
  }

  /** Returns the exclusive lock: Go's {@code Lock} and {@code Unlock}. */
  @Override
  public Lock writeLock() {
    return writeLock;
  }

  private boolean tryRead() {
    for (long before = state; (before & WRITER) == 0; before = state) {
      if (STATE.compareAndSet(this, before, before + READER)) {
        return true;
      }
    }
    return false;
  }

  private boolean awaitRead(long deadline) {
    Waiter waiter = Waiter.current();
    guard.lock();
    try {
      long before;
      do {
        if (tryRead()) {
          return true;
        }
        before = state | WRITER;
      } while (!STATE.compareAndSet(this, before, before | READERS_WAIT));
      waitingReaders.addLast(waiter);
    } finally {
      guard.unlock();
    }
    return Waits.await(waiter, waitingReaders, WaitReason.RWMUTEX_RLOCK, deadline);
  }

  private void endRead() {
    long before;
    do {
      before = state;
      if (before < READER) {
        throw new IllegalStateException("read unlock of an RWMutex that has no reader");
      }
    } while (!STATE.compareAndSet(this, before, before - READER));
    if ((before & ~READERS_WAIT) == READER + WRITER) {
      admitWriter();
    }
  }

  private void admitWriter() {
    Waiter writer;
    guard.lock();
    try {
      // The writer may have given up since, and the next may be waiting for other readers.
      writer = state < READER ? waitingWriter.poll() : null;
      if (writer != null) {
        STATE.getAndAdd(this, WRITING);
      }
    } finally {
      guard.unlock();
    }
    Waiter.wakeAll(writer);
  }

  /** The caller holds {@link #turn}. */
  private boolean tryWrite() {
    return STATE.compareAndSet(this, 0L, WRITER | WRITING);
  }

  /** The caller holds {@link #turn}, which this unlocks if it fails or throws. */
  private boolean awaitWrite(long deadline) {
    boolean writing = false;
    try {
      writing = awaitLastReader(deadline);
      return writing;
    } finally {
      if (!writing) {
        turn.unlock();
      }
    }
  }

  private boolean awaitLastReader(long deadline) {
    Waiter waiter = Waiter.current();
    guard.lock();
    try {
      if ((long) STATE.getAndAdd(this, WRITER) == 0) {
        state = WRITER | WRITING;
        return true;
      }
      waitingWriter.addLast(waiter);
    } finally {
      guard.unlock();
    }
    boolean admitted = false;
    try {
      admitted = Waits.await(waiter, waitingWriter, WaitReason.RWMUTEX_LOCK, deadline);
      return admitted;
    } finally {
      if (!admitted) {
        admitReaders(WRITER);
      }
    }
  }

  private void endWrite() {
    if (!STATE.compareAndSet(this, WRITER | WRITING, 0L)) {
      admitReaders(WRITER | WRITING);
    }
    turn.unlock();
  }

  /** Clears the bits of a writer that is leaving. */
  private void admitReaders(long writerBits) {
    Waiter first;
    guard.lock();
    try {
      long flags = state & (READER - 1);
      if ((flags & writerBits) != writerBits) {
        throw new IllegalStateException("write unlock of an RWMutex that has no writer");
      }
      long readers = 0;
      for (Waiter next = waitingReaders.poll(); next != null; next = waitingReaders.poll()) {
        admittedReaders.addLast(next);
        readers += READER;
      }
      STATE.getAndAdd(this, readers - flags);
      first = admittedReaders.removeAll();
    } finally {
      guard.unlock();
    }
    Waiter.wakeAll(first);
  }

  @Override
  public String toString() {
    long now = state;
    if ((now & WRITING) != 0) {
      return "RWMutex[write-locked]";
    }
    return "RWMutex[readers=" + now / READER + ((now & WRITER) == 0 ? "]" : ", a writer waits]");
  }

  private abstract static class Side implements Lock {
    /** Returns false if it gave up; {@link Waits} explains the deadline and the interrupt flag. */
    abstract boolean acquire(long deadline);

    @Override
    public final void lock() {
      Headroom.ensure();
      SafePoint.poll();
      acquire(Waits.UNINTERRUPTIBLY);
    }

    @Override
    public final void lockInterruptibly() throws InterruptedException {
      Waits.begin();
      Waits.orThrow(acquire(NEVER));
    }

    @Override
    public final boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
      long deadline = Waits.deadline(time, unit);
      Waits.begin();
      return Waits.orThrow(acquire(deadline));
    }

    @Override
    public final Condition newCondition() {
      return new Cond(this, () -> acquire(Waits.UNINTERRUPTIBLY));
    }
  }

  private final class ReadLock extends Side {
    @Override
    boolean acquire(long deadline) {
      return tryRead() || awaitRead(deadline);
    }

    @Override
    public boolean tryLock() {
      Headroom.ensure();
      SafePoint.poll();
      return tryRead();
    }

    @Override
    public void unlock() {
      Simulator.choicePoint();
      endRead();
      SafePoint.poll();
    }
  }

  private final class WriteLock extends Side {
    @Override
    boolean acquire(long deadline) {
      return turn.acquire(deadline) && (tryWrite() || awaitWrite(deadline));
    }

    @Override
    public boolean tryLock() {
      if (!turn.tryLock()) {
        return false;
      }
      if (tryWrite()) {
        return true;
      }
      turn.unlock();
      return false;
    }

    @Override
    public void unlock() {
      Simulator.choicePoint();
      endWrite();
    }
  }
}
