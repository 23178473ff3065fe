package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.concurrent.SpinLock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A FIFO of goroutines that any thread may use. */
class SharedList extends Padded {
  private final SpinLock lock = new SpinLock();
  private final GList list = new GList();

  /** Written under the lock, read without. */
  private volatile int size;

  final void lock() {
    lock.lock();
  }

  final void unlock() {
    lock.unlock();
  }

  final void add(G g) {
    lock.lock();
    try {
      addLocked(g);
    } finally {
      lock.unlock();
    }
  }

  final void addAll(GList more) {
    lock.lock();
    try {
      list.takeAll(more);
      size = list.size();
    } finally {
      lock.unlock();
    }
  }

  /** As {@link #add}, for a caller that holds the lock. */
  final void addLocked(G g) {
    list.add(g);
    size = list.size();
  }

  final @Nullable G poll() {
    if (size == 0) {
      return null;
    }
    lock.lock();
    try {
      G g = list.poll();
      size = list.size();
      return g;
    } finally {
      lock.unlock();
    }
  }

  /** Removes the first goroutine that is locked to its thread, if there is one. */
  final @Nullable G pollThreadLocked() {
    lock.lock();
    try {
      G g = list.pollThreadLocked();
      size = list.size();
      return g;
    } finally {
      lock.unlock();
    }
  }

  final void drainTo(MainList target) {
    if (size != 0) {
      lock.lock();
      try {
        target.takeAll(list);
        size = 0;
      } finally {
        lock.unlock();
      }
    }
  }

  final void copyTo(List<G> target) {
    lock.lock();
    try {
      list.copyTo(target);
    } finally {
      lock.unlock();
    }
  }

  final boolean isEmpty() {
    return size == 0;
  }

  final int size() {
    return size;
  }
}
