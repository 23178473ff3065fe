package io.gmp.internal.wait;

import io.gmp.internal.concurrent.SpinLock;
import org.jspecify.annotations.Nullable;

/** A FIFO of {@link Waiter}s. Except in {@link #withdraw}, the caller holds its lock. */
public final class WaitList implements WaitQueue {
  private final SpinLock lock;
  private @Nullable Waiter first;
  private @Nullable Waiter last;

  /** Creates an empty list that {@code lock} guards. */
  public WaitList(SpinLock lock) {
    this.lock = lock;
  }

  @Override
  public boolean withdraw(Waiter waiter) {
    lock.lock();
    try {
      return remove(waiter);
    } finally {
      lock.unlock();
    }
  }

  /** Returns the oldest waiter, leaving it listed. */
  public @Nullable Waiter peek() {
    return first;
  }

  /** Lists a waiter at the back. */
  public void addLast(Waiter waiter) {
    link(last, waiter, null);
  }

  /** Lists a waiter at the front. */
  public void addFirst(Waiter waiter) {
    link(null, waiter, first);
  }

  private void link(@Nullable Waiter before, Waiter waiter, @Nullable Waiter after) {
    join(before, waiter);
    join(waiter, after);
    waiter.listed = true;
  }

  private void join(@Nullable Waiter before, @Nullable Waiter after) {
    if (before == null) {
      first = after;
    } else {
      before.next = after;
    }
    if (after == null) {
      last = before;
    } else {
      after.previous = before;
    }
  }

  /** Removes the oldest waiter, which the caller must then wake. */
  public @Nullable Waiter poll() {
    Waiter oldest = first;
    if (oldest != null) {
      remove(oldest);
    }
    return oldest;
  }

  /** Removes a waiter; returns false if somebody already has. */
  public boolean remove(Waiter waiter) {
    if (!waiter.listed) {
      return false;
    }
    join(waiter.previous, waiter.next);
    waiter.previous = null;
    waiter.next = null;
    waiter.listed = false;
    return true;
  }

  /** Removes all waiters, and returns them as a chain for {@link Waiter#wakeAll}. */
  public @Nullable Waiter removeAll() {
    Waiter chain = first;
    for (Waiter waiter = chain; waiter != null; waiter = waiter.next) {
      waiter.previous = null;
      waiter.listed = false;
    }
    first = null;
    last = null;
    return chain;
  }
}
