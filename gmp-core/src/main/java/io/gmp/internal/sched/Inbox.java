package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.concurrent.SpinLock;
import java.util.List;

/** One stripe of the global queue, and the ledger of goroutines that start or end without a P. */
final class Inbox extends Padded {
  final Ledger ledger = new Ledger();

  private final SpinLock lock = new SpinLock();
  private final GList list = new GList();

  /** Written under the lock, read without. */
  private volatile int size;

  /**
   * Counts and queues a new goroutine; returns false, with no effect, if {@link Shutdown} refuses.
   */
  boolean spawn(G g, Engine engine, boolean fromInside) {
    lock.lock();
    try {
      // Shutdown counts under this lock, after it has closed: it sees this spawn or refuses it.
      if (!fromInside && engine.shutdown.isClosed()) {
        return false;
      }
      ledger.admit(g, engine.ids);
      if (Probes.armed()) {
        engine.probes.spawned(g);
      }
      append(g);
      return true;
    } finally {
      lock.unlock();
    }
  }

  void add(G g) {
    lock.lock();
    try {
      append(g);
    } finally {
      lock.unlock();
    }
  }

  private void append(G g) {
    list.add(g);
    size = list.size();
  }

  void drainTo(GList target) {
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

  void copyTo(List<G> target) {
    lock.lock();
    try {
      list.copyTo(target);
    } finally {
      lock.unlock();
    }
  }

  void countFinish() {
    lock.lock();
    try {
      ledger.countFinish();
    } finally {
      lock.unlock();
    }
  }

  long spawned() {
    lock.lock();
    try {
      return ledger.spawned();
    } finally {
      lock.unlock();
    }
  }

  int size() {
    return size;
  }
}
