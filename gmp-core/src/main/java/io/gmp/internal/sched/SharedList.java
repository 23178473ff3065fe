package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.concurrent.SpinLock;
import org.jspecify.annotations.Nullable;

/** A FIFO of goroutines that any thread may use. */
final class SharedList extends Padded {
  private final SpinLock lock = new SpinLock();
  private final GList list = new GList();

  /** Written under the lock, read without. */
  private volatile int size;

  void add(G g) {
    lock.lock();
    try {
      list.add(g);
      size = list.size();
    } finally {
      lock.unlock();
    }
  }

  @Nullable G poll() {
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

  @Nullable G pollLocked() {
    lock.lock();
    try {
      G g = list.pollLocked();
      size = list.size();
      return g;
    } finally {
      lock.unlock();
    }
  }

  boolean isEmpty() {
    return size == 0;
  }

  int size() {
    return size;
  }
}
