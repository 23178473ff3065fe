package io.gmp.internal.timer;

import org.jspecify.annotations.Nullable;

/**
 * Something to do at a point in time. It is in at most one heap, and may be started again once it
 * has left it.
 *
 * <p>The timer's owner must not start it from two threads at once. A timer leaves its heap before
 * it fires, so {@link #fire} may still arrive after {@link #stop} returned false, even after the
 * next start: an owner that cares keeps its own deadline, under its own lock, and checks it there.
 */
public abstract class Timer {
  /** The time that never comes. */
  public static final long NEVER = Long.MAX_VALUE;

  /** Written under that heap's lock. Goes straight from one heap to the next when moved. */
  volatile @Nullable TimerHeap heap;

  /** The position in {@link #heap}, under its lock. */
  int index;

  /** Creates a timer that is not pending. */
  protected Timer() {}

  /**
   * Does the work, on an M or on sysmon, with no lock held. It may wake and launch goroutines. It
   * must not block, reach a safe point or run user code, {@link Thread#interrupt} included, and may
   * throw only {@link OutOfMemoryError}.
   */
  protected abstract void fire(long now);

  /** Starts the timer again after {@link #fire} found no memory, under the same rules. */
  protected void postpone(long time) {}

  /** Returns whether the timer is still of use once the scheduler that holds it has closed. */
  public boolean outlivesScheduler() {
    return true;
  }

  /** Called in place of {@link #fire}, under the same rules, if it ends with its scheduler. */
  protected void dropped() {}

  /** Takes the timer out of its heap, and returns false if it was in none. Wakes nobody. */
  public final boolean stop() {
    for (TimerHeap current = heap; current != null; current = heap) {
      if (current.remove(this)) {
        return true;
      }
    }
    return false;
  }
}
