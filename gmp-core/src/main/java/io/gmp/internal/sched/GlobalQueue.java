package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.concurrent.SpinLock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The queue that all Ps share. Spawns and wake-ups from outside arrive through {@link Inbox}es, so
 * that submitters do not all meet on its lock. Goroutines that used up a slice wait in a list of
 * their own, behind everything else; {@link Fairness} keeps them from starving.
 */
final class GlobalQueue extends Padded {
  private static final int MAX_INBOXES = 16;

  private final SpinLock lock = new SpinLock();
  private final GList runnable = new GList();
  private final Inbox[] inboxes;

  /** The size of {@link #runnable}: written under the lock, read without. */
  private volatile int size;

  GlobalQueue(int cpus) {
    inboxes = new Inbox[Math.min(MAX_INBOXES, Integer.highestOneBit(cpus))];
    for (int i = 0; i < inboxes.length; i++) {
      inboxes[i] = new Inbox();
    }
  }

  /** Returns the calling thread's inbox. A thread keeps to one, so its spawns stay in order. */
  Inbox inbox() {
    return inboxes[(int) Thread.currentThread().threadId() & (inboxes.length - 1)];
  }

  /** Returns the inbox for a P's goroutines that yield, so that Ps do not all meet on the lock. */
  Inbox inboxOf(P p) {
    return inboxes[p.id & (inboxes.length - 1)];
  }

  Inbox[] inboxes() {
    return inboxes;
  }

  void add(G g) {
    addChain(g, g, 1);
  }

  void addChain(G first, G last, int count) {
    lock.lock();
    try {
      runnable.addChain(first, last, count);
      size = runnable.size();
    } finally {
      lock.unlock();
    }
  }

  void addAll(GList list) {
    lock.lock();
    try {
      runnable.takeAll(list);
      size = runnable.size();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Takes a fair share for one of {@code procs} Ps, at most {@code max}: returns the first and puts
   * the others in {@code ring}, which must have room. Work in transit is invisible to an M that is
   * going idle, so the caller must then wake a P for whatever is left.
   */
  @Nullable G poll(RunQueue ring, int procs, int max) {
    if (isEmpty()) {
      return null;
    }
    lock.lock();
    try {
      for (Inbox inbox : inboxes) {
        inbox.drainTo(runnable);
      }
      int available = runnable.size();
      int share = Math.min(Math.min(available, available / procs + 1), max);
      G first = runnable.poll();
      if (share > 1) {
        runnable.moveTo(ring, share - 1);
      }
      size = runnable.size();
      return first;
    } finally {
      lock.unlock();
    }
  }

  @Nullable G pollLocked() {
    lock.lock();
    try {
      G g = runnable.pollLocked();
      size = runnable.size();
      return g;
    } finally {
      lock.unlock();
    }
  }

  void copyTo(List<G> target) {
    for (Inbox inbox : inboxes) {
      inbox.copyTo(target);
    }
    lock.lock();
    try {
      runnable.copyTo(target);
    } finally {
      lock.unlock();
    }
  }

  boolean isEmpty() {
    return size == 0 && size() == 0;
  }

  int size() {
    int total = size;
    for (Inbox inbox : inboxes) {
      total += inbox.size();
    }
    return total;
  }
}
