package io.gmp.sync;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.Body;
import io.gmp.internal.Access;
import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.wait.WaitList;
import io.gmp.internal.wait.WaitReason;
import io.gmp.internal.wait.Waiter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a number of things to finish, like {@code sync.WaitGroup}. It can be used again once
 * the count is zero. What a goroutine did before {@link #done} happens before {@link #await}
 * returns.
 *
 * {@snippet :
 * var group = new WaitGroup();
 * for (var url : urls) group.spawn(() -> fetch(url));
 * group.await();
 * }
 */
public final class WaitGroup {
  private static final long HAS_WAITERS = 1;
  private static final VarHandle STATE = Fields.handle(MethodHandles.lookup(), "state", long.class);

  private final SpinLock lock = new SpinLock();
  private final WaitList waiters = new WaitList(lock);

  /** Made once, so that a spawn allocates nothing for it. */
  private final Runnable countDown = this::takeOne;

  /**
   * Twice the count, plus {@link #HAS_WAITERS}. With that bit set the count reaches zero only under
   * the lock, so the waiters that it releases are those of this round and not the next.
   */
  private volatile long state;

  /** Creates a group whose count is zero. */
  public WaitGroup() {}

  /**
   * Adds to the count. At zero, all waiters are released in the order they came.
   *
   * @param delta may be negative
   * @throws IllegalStateException if the count would go below zero; it is then unchanged
   */
  public void add(int delta) {
    Headroom.ensure();
    Simulator.choicePoint();
    change(delta);
    SafePoint.poll();
  }

  /**
   * Takes one from the count.
   *
   * @throws IllegalStateException if it is zero
   */
  public void done() {
    add(-1);
  }

  /** As {@link #done} without the safe point, for runtime code. */
  void takeOne() {
    change(-1);
  }

  private void change(int delta) {
    while (true) {
      long before = state;
      long after = before + 2L * delta;
      if (after < 0) {
        throw new IllegalStateException("negative WaitGroup counter");
      }
      if (after == HAS_WAITERS ? release(before) : STATE.compareAndSet(this, before, after)) {
        return;
      }
    }
  }

  private boolean release(long before) {
    Waiter chain;
    lock.lock();
    try {
      if (!STATE.compareAndSet(this, before, 0L)) {
        return false;
      }
      chain = waiters.removeAll();
    } finally {
      lock.unlock();
    }
    Waiter.wakeAll(chain);
    return true;
  }

  /**
   * Adds one to the count and starts a goroutine that takes it off again, however it ends: after a
   * panic, once the handler has returned. Go calls this {@code Go}.
   *
   * @param body the goroutine's code
   */
  public void spawn(Body body) {
    Headroom.ensure();
    requireNonNull(body, "body");
    Simulator.choicePoint();
    STATE.getAndAdd(this, 2L);
    boolean spawned = false;
    try {
      Access.get().spawn(Access.get().propagate(body), countDown);
      spawned = true;
    } finally {
      if (!spawned) {
        takeOne();
      }
    }
  }

  /**
   * Waits until the count is zero.
   *
   * @throws InterruptedException if the caller is interrupted first
   */
  public void await() throws InterruptedException {
    awaitUntil(NEVER);
  }

  /**
   * Waits until the count is zero, with a time limit.
   *
   * @param timeout the longest to wait
   * @return false if the time ran out
   * @throws InterruptedException if the caller is interrupted first
   */
  public boolean await(Duration timeout) throws InterruptedException {
    return awaitUntil(Clock.after(timeout));
  }

  private boolean awaitUntil(long deadline) throws InterruptedException {
    Headroom.ensure();
    SafePoint.poll();
    Waiter waiter = state == 0 ? null : enlist();
    return waiter == null || waiter.await(waiters, WaitReason.WAITGROUP_WAIT, deadline);
  }

  /** Returns null if the count is zero. */
  private @Nullable Waiter enlist() {
    Waiter waiter = Waiter.current();
    lock.lock();
    try {
      for (long before = state; before != 0; before = state) {
        if (STATE.compareAndSet(this, before, before | HAS_WAITERS)) {
          waiters.addLast(waiter);
          return waiter;
        }
      }
      return null;
    } finally {
      lock.unlock();
    }
  }
}
