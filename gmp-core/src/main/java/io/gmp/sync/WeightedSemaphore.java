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
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Shares out a fixed number of permits, like {@code semaphore.Weighted}. Requests are served
 * strictly in order, so a large one is never starved by small ones. A release happens before the
 * acquire that it makes possible.
 *
 * {@snippet :
 * memory.acquire(file.length());
 * try {
 *   compress(file);
 * } finally {
 *   memory.release(file.length());
 * }
 * }
 */
public final class WeightedSemaphore {
  /** Replaces the number of a waiter that is woken without permits. */
  private static final long PASSED_OVER = -1;

  private final long size;
  private final SpinLock guard = new SpinLock();

  /** Each waiter's number is how many permits it wants. */
  private final WaitList waiters = new WaitList(guard);

  /** Gathers the waiters that one release satisfies. Empty outside the guard. */
  private final WaitList granted = new WaitList(guard);

  /** Under the guard. */
  private long free;

  /**
   * Creates a semaphore whose permits are all free.
   *
   * @param permits how many there are
   * @throws IllegalArgumentException if that is negative, here and in every method
   */
  public WeightedSemaphore(long permits) {
    size = checked(permits);
    free = permits;
  }

  private static long checked(long permits) {
    if (permits < 0) {
      throw new IllegalArgumentException("negative number of permits: " + permits);
    }
    return permits;
  }

  /**
   * Waits for permits and takes them. As in Go, a request for more than exist waits until it is
   * interrupted, and holds up nobody else. A waiter that has been interrupted never gets permits
   * that are released afterwards.
   *
   * @param permits how many
   * @throws InterruptedException only if none were taken; also if the flag was set beforehand
   */
  public void acquire(long permits) throws InterruptedException {
    acquireUntil(checked(permits), NEVER);
  }

  /**
   * Takes permits if they are free and nobody is waiting.
   *
   * @param permits how many
   * @return whether they were taken
   */
  public boolean tryAcquire(long permits) {
    Headroom.ensure();
    checked(permits);
    SafePoint.poll();
    guard.lock();
    try {
      return take(permits);
    } finally {
      guard.unlock();
    }
  }

  /**
   * As {@link #acquire}, with a time limit.
   *
   * @param permits how many
   * @param timeout the longest to wait
   * @return whether they were taken
   * @throws InterruptedException only if none were taken
   */
  public boolean tryAcquire(long permits, Duration timeout) throws InterruptedException {
    return acquireUntil(checked(permits), Clock.after(timeout));
  }

  private boolean take(long permits) {
    if (permits > free || waiters.peek() != null) {
      return false;
    }
    free -= permits;
    return true;
  }

  private boolean acquireUntil(long permits, long deadline) throws InterruptedException {
    Waits.begin();
    WaitList list = permits <= size ? waiters : new WaitList(guard);
    Waiter waiter = Waiter.current();
    guard.lock();
    try {
      if (take(permits)) {
        return true;
      }
      waiter.number = permits;
      list.addLast(waiter);
    } finally {
      guard.unlock();
    }
    boolean acquired = false;
    try {
      acquired =
          Waits.await(waiter, list, WaitReason.SEMACQUIRE, deadline)
              && waiter.number != PASSED_OVER;
    } finally {
      if (!acquired) {
        giveBack(0); // Smaller requests may have been waiting behind this one.
      }
    }
    return Waits.orThrow(acquired);
  }

  /**
   * Gives permits back. Any thread may do so.
   *
   * @param permits how many
   * @throws IllegalStateException if fewer are held; nothing is then released
   */
  public void release(long permits) {
    Simulator.choicePoint();
    giveBack(checked(permits));
    SafePoint.poll();
  }

  /** Reaches no safe point, so runtime code may call it. */
  void giveBack(long permits) {
    long held;
    Waiter chain = null;
    guard.lock();
    try {
      held = size - free;
      if (permits <= held) {
        free += permits;
        chain = grant();
      }
    } finally {
      guard.unlock();
    }
    if (permits > held) {
      throw new IllegalStateException(
          "released more permits than are held: " + permits + " of " + held);
    }
    Waiter.wakeAll(chain);
  }

  private @Nullable Waiter grant() {
    for (Waiter next = waiters.peek(); next != null && next.number <= free; next = waiters.peek()) {
      if (next.isInterrupted()) {
        next.number = PASSED_OVER;
      } else {
        free -= next.number;
      }
      waiters.remove(next);
      granted.addLast(next);
    }
    return granted.removeAll();
  }
}
