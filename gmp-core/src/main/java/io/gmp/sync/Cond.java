package io.gmp.sync;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.wait.WaitList;
import io.gmp.internal.wait.WaitReason;
import io.gmp.internal.wait.Waiter;
import java.util.Date;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/**
 * Go's {@code sync.Cond}. A waiter lists itself before it unlocks, so whoever takes the lock next
 * and then signals will find it. One that a signal has chosen returns normally even if it is also
 * interrupted or times out, so no signal is lost.
 */
final class Cond implements Condition {
  private final Lock lock;
  private final SpinLock guard = new SpinLock();
  private final WaitList waiters = new WaitList(guard);

  /** Takes the lock back. Unlike {@link Lock#lock}, it does not check for stack space. */
  private final Runnable relock;

  Cond(Lock lock, Runnable relock) {
    this.lock = lock;
    this.relock = relock;
  }

  @Override
  public void await() throws InterruptedException {
    interruptibleWait(NEVER);
  }

  @Override
  public boolean await(long time, TimeUnit unit) throws InterruptedException {
    return interruptibleWait(Waits.deadline(time, unit));
  }

  @Override
  public long awaitNanos(long nanos) throws InterruptedException {
    long deadline = Clock.after(nanos);
    interruptibleWait(deadline);
    return deadline - Clock.now();
  }

  @Override
  @SuppressWarnings("JavaUtilDate") // Condition's signature needs Date.
  public boolean awaitUntil(Date deadline) throws InterruptedException {
    long millis = Math.max(deadline.getTime(), 0) - Clock.wallTime().toEpochMilli();
    return interruptibleWait(Waits.deadline(millis, TimeUnit.MILLISECONDS));
  }

  @Override
  public void awaitUninterruptibly() {
    Headroom.ensure();
    unlockAndWait(Waits.UNINTERRUPTIBLY);
  }

  private boolean interruptibleWait(long deadline) throws InterruptedException {
    Waits.begin();
    return Waits.orThrow(unlockAndWait(deadline));
  }

  private boolean unlockAndWait(long deadline) {
    Waiter waiter = enlist();
    try {
      lock.unlock();
    } catch (IllegalStateException notLocked) {
      withdraw(waiter);
      throw notLocked;
    }
    try {
      return Waits.await(waiter, waiters, WaitReason.COND_WAIT, deadline);
    } finally {
      relock.run();
    }
  }

  private Waiter enlist() {
    Waiter waiter = Waiter.current();
    guard.lock();
    try {
      waiters.addLast(waiter);
      return waiter;
    } finally {
      guard.unlock();
    }
  }

  /** Leaves the list at once, and passes on a signal that came meanwhile. */
  private void withdraw(Waiter waiter) {
    if (Waits.await(waiter, waiters, WaitReason.COND_WAIT, Clock.now())) {
      signal();
    }
  }

  @Override
  public void signal() {
    wake(false);
  }

  @Override
  public void signalAll() {
    wake(true);
  }

  private void wake(boolean all) {
    Headroom.ensure();
    Simulator.choicePoint();
    Waiter chain;
    guard.lock();
    try {
      chain = all ? waiters.removeAll() : waiters.poll();
    } finally {
      guard.unlock();
    }
    Waiter.wakeAll(chain);
    SafePoint.poll();
  }
}
