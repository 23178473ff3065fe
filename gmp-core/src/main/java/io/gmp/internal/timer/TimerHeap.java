package io.gmp.internal.timer;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A P's timers: a 4-ary min-heap that any thread may use. A stopped timer leaves at once and the
 * arrays shrink, so memory follows the number pending.
 */
public final class TimerHeap extends SpinLock {
  private static final int ARITY = 4;
  private static final int MIN_CAPACITY = 16;
  private static final long OUT_OF_MEMORY_PAUSE_NANOS = 10_000_000;

  // The times have an array of their own, so that sifting compares within one cache line.
  private long[] times = new long[MIN_CAPACITY];
  private @Nullable Timer[] timers = new Timer[MIN_CAPACITY];
  private int size;
  private boolean closed;

  /** The first time in the heap. Written under the lock, read without. */
  private volatile long earliest = NEVER;

  private final Mark mark;

  /** What {@link #mark} was last told. Written under the lock. */
  private boolean marked;

  /** Says from afar whether a heap may have timers. It is set under the heap's lock. */
  public interface Mark {
    void set(boolean mayHaveTimers);
  }

  /** Creates an empty, open heap. */
  public TimerHeap() {
    this(mayHaveTimers -> {});
  }

  /** Creates a heap that sets {@code mark} before it takes a timer. */
  public TimerHeap(Mark mark) {
    this.mark = mark;
  }

  /** Clears the mark if there is no timer. Not done at each removal, since marks share a line. */
  public void unmarkIfEmpty() {
    if (marked && earliest == NEVER) {
      lock();
      try {
        if (size == 0) {
          setMark(false);
        }
      } finally {
        unlock();
      }
    }
  }

  private void setMark(boolean value) {
    if (marked != value) {
      mark.set(value);
      marked = value;
    }
  }

  /** Returns when the first timer is due, or {@link Timer#NEVER}. */
  public long earliest() {
    return earliest;
  }

  /** Returns about how many timers are pending. */
  public int size() {
    return size;
  }

  /** Adds a timer that is not pending, and returns false if this heap is closed. */
  public boolean add(Timer timer, long when) {
    lock();
    try {
      if (closed) {
        return false;
      }
      if (size == times.length) {
        resize(size * 2);
      }
      setMark(true);
      timer.heap = this;
      siftUp(size++, timer, when);
      publishEarliest();
      return true;
    } finally {
      unlock();
    }
  }

  boolean remove(Timer timer) {
    lock();
    try {
      if (timer.heap != this) {
        return false;
      }
      removeAt(timer.index);
      timer.heap = null;
      return true;
    } finally {
      unlock();
    }
  }

  /** Fires up to {@code limit} timers that are due at {@code now}, in order; returns how many. */
  public int fireDue(long now, int limit) {
    int fired = 0;
    while (fired < limit && earliest <= now) {
      Timer timer = pollDue(now);
      if (timer != null) {
        fireOrPostpone(timer, now);
        fired++;
      }
    }
    return fired;
  }

  private static void fireOrPostpone(Timer timer, long now) {
    try {
      timer.fire(now);
    } catch (OutOfMemoryError e) {
      timer.postpone(now + OUT_OF_MEMORY_PAUSE_NANOS);
    }
  }

  private @Nullable Timer pollDue(long now) {
    lock();
    try {
      if (size == 0 || times[0] > now) {
        return null;
      }
      Timer timer = timerAt(0);
      removeAt(0);
      timer.heap = null;
      return timer;
    } finally {
      unlock();
    }
  }

  /** Fires one of the timers that are due at {@code now}, if there is one. It may be any. */
  public void fireAnyDue(long now, RandomGenerator random) {
    Timer timer;
    lock();
    try {
      if (size == 0 || times[0] > now) {
        return;
      }
      // The ancestors of a timer that is due are due too.
      int index = random.nextInt(size);
      while (times[index] > now) {
        index = parent(index);
      }
      timer = timerAt(index);
      removeAt(index);
      timer.heap = null;
    } finally {
      unlock();
    }
    timer.fire(now);
  }

  /** Refuses new timers from now on. */
  public void close() {
    setClosed(true);
  }

  /** Accepts timers again. */
  public void reopen() {
    setClosed(false);
  }

  private void setClosed(boolean value) {
    lock();
    closed = value;
    unlock();
  }

  /** Drops the timers that are of no use without their scheduler. The heap must be closed. */
  public void dropSchedulerBound() {
    for (Timer timer : snapshot()) {
      if (timer != null && !timer.outlivesScheduler() && remove(timer)) {
        timer.dropped();
      }
    }
  }

  private @Nullable Timer[] snapshot() {
    lock();
    try {
      return Arrays.copyOf(timers, size);
    } finally {
      unlock();
    }
  }

  /**
   * Moves every timer of this closed heap to one that never closes. Only this method holds two
   * heaps' locks, always the closed one's first.
   */
  public void moveAllTo(TimerHeap target) {
    lock();
    try {
      while (size > 0) {
        int last = size - 1;
        target.add(timerAt(last), times[last]);
        removeAt(last);
      }
    } finally {
      unlock();
    }
  }

  private void removeAt(int index) {
    if (size < times.length / 4 && times.length > MIN_CAPACITY) {
      try {
        resize(times.length / 2);
      } catch (OutOfMemoryError e) {
        // A removal must not fail, so keep the larger arrays.
      }
    }
    int last = --size;
    Timer moved = timerAt(last);
    long when = times[last];
    timers[last] = null;
    if (index != last) {
      if (index > 0 && when < times[parent(index)]) {
        siftUp(index, moved, when);
      } else {
        siftDown(index, moved, when);
      }
    }
    publishEarliest();
  }

  private void siftUp(int start, Timer timer, long when) {
    int index = start;
    while (index > 0 && when < times[parent(index)]) {
      int parent = parent(index);
      place(index, timerAt(parent), times[parent]);
      index = parent;
    }
    place(index, timer, when);
  }

  private void siftDown(int start, Timer timer, long when) {
    int index = start;
    for (int first = index * ARITY + 1; first < size; first = index * ARITY + 1) {
      int least = first;
      for (int child = first + 1; child < Math.min(first + ARITY, size); child++) {
        if (times[child] < times[least]) {
          least = child;
        }
      }
      if (times[least] >= when) {
        break;
      }
      place(index, timerAt(least), times[least]);
      index = least;
    }
    place(index, timer, when);
  }

  private static int parent(int index) {
    return (index - 1) / ARITY;
  }

  private Timer timerAt(int index) {
    return requireNonNull(timers[index]);
  }

  private void place(int index, Timer timer, long when) {
    times[index] = when;
    timers[index] = timer;
    timer.index = index;
  }

  private void publishEarliest() {
    long first = size == 0 ? NEVER : times[0];
    if (earliest != first) {
      earliest = first;
    }
  }

  private void resize(int capacity) {
    long[] newTimes = Arrays.copyOf(times, capacity);
    timers = Arrays.copyOf(timers, capacity);
    times = newTimes;
  }
}
