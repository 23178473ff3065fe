package io.gmp.internal.wait;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.sched.G;
import org.jspecify.annotations.Nullable;

/** Opens once, and lets through everybody who waits for that. */
public final class Gate extends SpinLock implements G.Joiners {
  private final WaitList waiters = new WaitList(this);
  private volatile boolean open;

  /** Written once, under the lock. */
  private volatile G.@Nullable Joiners follower;

  /** Creates a shut gate. */
  public Gate() {}

  /** Returns whether the gate has opened. */
  public boolean isOpen() {
    return open;
  }

  /** Opens the gate. Never blocks, so runtime code may call it. */
  @Override
  public void open() {
    Waiter chain;
    lock();
    try {
      open = true;
      chain = waiters.removeAll();
    } finally {
      unlock();
    }
    Waiter.wakeAll(chain);
    G.Joiners next = follower;
    if (next != null) {
      next.open();
    }
  }

  /** Returns what opens together with this gate, if anything. */
  public G.@Nullable Joiners follower() {
    return follower;
  }

  /**
   * Installs {@code fresh} unless another came first. One that comes after the opening misses it.
   */
  public void installFollower(G.Joiners fresh) {
    lock();
    if (follower == null) {
      follower = fresh;
    }
    unlock();
  }

  /** Waits for the gate to open; returns false if the {@link Clock} deadline came first. */
  public boolean await(WaitReason reason, long deadline) throws InterruptedException {
    Waiter waiter = enlist();
    return waiter == null || waiter.await(waiters, reason, deadline);
  }

  /** Waits for the gate to open, and keeps the interrupt flag. */
  public void awaitUninterruptibly(WaitReason reason) {
    Waiter waiter = enlist();
    if (waiter != null) {
      waiter.awaitUninterruptibly(reason);
    }
  }

  private @Nullable Waiter enlist() {
    Waiter waiter = Waiter.current();
    lock();
    try {
      if (open) {
        return null;
      }
      waiters.addLast(waiter);
      return waiter;
    } finally {
      unlock();
    }
  }
}
