package io.gmp.sync;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.wait.Park;
import io.gmp.internal.wait.WaitList;
import io.gmp.internal.wait.WaitReason;
import io.gmp.internal.wait.Waiter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/**
 * A lock like {@code sync.Mutex}. It has no owner, so any thread may unlock it, and it is not
 * reentrant. Each unlock happens before the next lock returns.
 *
 * <p>A running goroutine may take the lock ahead of those that wait, which is fast. Once a waiter
 * has been passed over for a millisecond the mutex is <em>starving</em>: each unlock then hands it
 * straight to the oldest waiter, until the backlog is gone.
 *
 * {@snippet :
 * mutex.lock();
 * try {
 *   hits.merge(page, 1, Integer::sum);
 * } finally {
 *   mutex.unlock();
 * }
 * }
 */
public final class Mutex implements Lock {
  /*
   * No wake-up is lost, because at least one side sees the other's write:
   *
   *   contender (acquireOrEnlist)        unlock
   *   lists itself, sets mustWake        sets state to FREE
   *   reads state                        reads mustWake
   *
   * At most one waiter is awake at a time. Until it has called acquireOrEnlist again, unlocks wake
   * nobody else and stay on the fast path. It makes that call even after an interrupt or a timeout,
   * so it either takes the lock or sets mustWake for the current holder to see.
   *
   * A starving mutex is never FREE between two holders, so nobody can barge.
   */
  private static final int FREE = 0;
  private static final int HELD = 1;

  /**
   * Held, and the next unlock hands it straight to a waiter. Set and cleared only under the guard.
   */
  private static final int STARVING = 2;

  /** Replaces the time in a waiter's number when it is woken as the holder. */
  private static final long HANDED_OVER = -1;

  // Go's numbers.
  private static final int SPIN_ROUNDS = 4;
  private static final int PAUSES_A_ROUND = 30;
  private static final long STARVATION_NANOS = 1_000_000;
  private static final VarHandle STATE = Fields.handle(MethodHandles.lookup(), "state", int.class);

  private final SpinLock guard = new SpinLock();

  /** Each waiter's number is the time when it first had to wait. */
  private final WaitList waiters = new WaitList(guard);

  private volatile int state;

  /** Whether an unlock must wake a waiter. Written under the guard; stays true if they give up. */
  private volatile boolean mustWake;

  /** Under the guard: a waiter has been woken, and has not yet tried to take the lock. */
  private boolean awake;

  /** Creates an unlocked mutex. */
  public Mutex() {}

  /** Takes the lock. An interrupt does not end the wait, and the flag is kept. */
  @Override
  public void lock() {
    Headroom.ensure();
    SafePoint.poll();
    acquire(Waits.UNINTERRUPTIBLY);
  }

  /**
   * Takes the lock, unless interrupted.
   *
   * @throws InterruptedException only if the lock was not taken
   */
  @Override
  public void lockInterruptibly() throws InterruptedException {
    Waits.begin();
    Waits.orThrow(acquire(NEVER));
  }

  /** Takes the lock if it is free. A starving mutex never is. */
  @Override
  public boolean tryLock() {
    Headroom.ensure();
    SafePoint.poll();
    return takeIfFree();
  }

  /**
   * Takes the lock, with a time limit.
   *
   * @throws InterruptedException only if the lock was not taken
   */
  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    long deadline = Waits.deadline(time, unit);
    Waits.begin();
    return Waits.orThrow(acquire(deadline));
  }

  private boolean takeIfFree() {
    return state == FREE && STATE.compareAndSet(this, FREE, HELD);
  }

  /** Returns false if it gave up; {@link Waits} explains the deadline and the interrupt flag. */
  boolean acquire(long deadline) {
    return STATE.compareAndSet(this, FREE, HELD) || acquireContended(deadline);
  }

  private boolean acquireContended(long deadline) {
    if (takeBySpinning()) {
      return true;
    }
    long since = Clock.now();
    for (boolean woken = false; ; woken = true) {
      Waiter waiter = Waiter.current();
      waiter.number = since;
      boolean starved = woken && Clock.now() - since > STARVATION_NANOS;
      if (acquireOrEnlist(waiter, woken, starved)) {
        return true;
      }
      if (!awaitWake(waiter, deadline)) {
        return false;
      }
      if (waiter.number == HANDED_OVER) {
        return true;
      }
    }
  }

  /** A holder on another core usually lets go sooner than a park and a wake-up would take. */
  private boolean takeBySpinning() {
    for (int round = 0; round < SPIN_ROUNDS && state != STARVING && Park.canSpin(); round++) {
      for (int i = 0; i < PAUSES_A_ROUND; i++) {
        Thread.onSpinWait();
      }
      if (takeIfFree()) {
        return true;
      }
    }
    return false;
  }

  /** Returns false if the caller must {@link #awaitWake}. */
  boolean acquireOrEnlist(Waiter waiter, boolean woken, boolean starved) {
    guard.lock();
    try {
      if (woken) {
        awake = false;
        waiters.addFirst(waiter);
      } else {
        waiters.addLast(waiter);
      }
      updateMustWake();
      while (!takeIfFree()) {
        // If the exchange finds FREE, the holder has just unlocked, so try again.
        if (!starved || (int) STATE.compareAndExchange(this, HELD, STARVING) != FREE) {
          return false;
        }
      }
      waiters.remove(waiter);
      updateMustWake();
      return true;
    } finally {
      guard.unlock();
    }
  }

  boolean awaitWake(Waiter waiter, long deadline) {
    return Waits.await(waiter, waiters, WaitReason.MUTEX_LOCK, deadline);
  }

  private void updateMustWake() {
    boolean needed = !awake && waiters.peek() != null;
    if (mustWake != needed) {
      mustWake = needed;
    }
  }

  /**
   * Releases the lock. If the mutex is starving, the caller yields to the next holder.
   *
   * @throws IllegalStateException if it is not locked
   */
  @Override
  public void unlock() {
    Simulator.choicePoint();
    if (!STATE.compareAndSet(this, HELD, FREE)) {
      unlockStarving();
    } else if (mustWake) {
      wakeOldest();
    }
    SafePoint.poll();
  }

  private void wakeOldest() {
    Waiter oldest = null;
    guard.lock();
    try {
      // If the lock has been taken again, the next unlock will come here.
      if (!awake && state == FREE) {
        oldest = waiters.poll();
        awake = oldest != null;
        updateMustWake();
      }
    } finally {
      guard.unlock();
    }
    if (oldest != null) {
      oldest.wake();
    }
  }

  private void unlockStarving() {
    long now = Clock.now();
    Waiter next;
    guard.lock();
    try {
      if (state != STARVING) {
        throw new IllegalStateException("unlock of unlocked Mutex");
      }
      next = waiters.poll();
      updateMustWake();
      if (next == null) {
        state = FREE; // The waiters have all given up.
        return;
      }
      if (waiters.peek() == null || now - next.number <= STARVATION_NANOS) {
        state = HELD;
      }
      next.number = HANDED_OVER;
    } finally {
      guard.unlock();
    }
    next.wake();
    Park.goyield();
  }

  /**
   * Returns a new {@code sync.Cond} for this mutex. Its waits never end spuriously, and signals go
   * to the oldest waiter. Signalling does not need the lock. Waiting without the lock throws {@link
   * IllegalStateException}.
   */
  @Override
  public Condition newCondition() {
    return new Cond(this, () -> acquire(Waits.UNINTERRUPTIBLY));
  }

  @Override
  public String toString() {
    return switch (state) {
      case FREE -> "Mutex[unlocked]";
      case HELD -> "Mutex[locked]";
      default -> "Mutex[locked, starving]";
    };
  }
}
