package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.concurrent.SpinLock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A lane's runnable goroutines that are on no P. There are three lists:
 *
 * <ul>
 *   <li><em>Woken</em> is served first. It holds goroutines that are back from a blocking call,
 *       those that sysmon has woken and, while {@link #wokenGoFirst}, other woken ones too.
 *   <li>The <em>main</em> list is Go's global queue. Rings overflow into it. Spawns and wake-ups
 *       from outside, and yields, enter through {@link Inbox}es, so as not to all meet on its lock.
 *   <li><em>Preempted</em> holds goroutines that used up a slice. It is served last, and {@link
 *       Fairness} keeps it from starving.
 * </ul>
 *
 * <p>Whoever adds a goroutine must then wake a P; see {@link Idle}.
 */
public final class GlobalQueue extends Padded {
  private static final int MAX_INBOXES = 16;
  private static final int MAX_WOKEN_IN_A_ROW = 32;

  private final SharedList woken = new SharedList();
  private final SharedList preempted = new SharedList();
  private final Inbox[] inboxes;
  private final SpinLock lock = new SpinLock();
  private final MainList main = new MainList();

  /** The size of {@link #main}: written under the lock, read without. */
  private volatile int size;

  /** Written by sysmon. */
  private volatile boolean wokenFirst;

  /** Follows each addition, except one straight to an inbox. Null in the default lane. */
  private final @Nullable Runnable afterAdding;

  /** How many goroutines in a row the woken list has put ahead of other work. Racy. */
  private int wokenInARow;

  GlobalQueue(int cpus) {
    this(cpus, null);
  }

  GlobalQueue(int cpus, @Nullable Runnable afterAdding) {
    this.afterAdding = afterAdding;
    inboxes = new Inbox[Math.min(MAX_INBOXES, Integer.highestOneBit(cpus))];
    for (int i = 0; i < inboxes.length; i++) {
      inboxes[i] = new Inbox();
    }
  }

  /** Returns the calling thread's inbox. A thread keeps to one, so its spawns stay in order. */
  Inbox inbox() {
    return inboxes[(int) Thread.currentThread().threadId() & (inboxes.length - 1)];
  }

  /** Returns the inbox for the goroutines that yield on {@code p}. */
  Inbox inboxOf(P p) {
    return inboxes[p.id & (inboxes.length - 1)];
  }

  Inbox[] inboxes() {
    return inboxes;
  }

  void add(G g) {
    lock.lock();
    try {
      main.add(g);
      size = main.size();
    } finally {
      lock.unlock();
    }
    added();
  }

  void add(MainList.Spill spill) {
    lock.lock();
    try {
      main.add(spill);
      size = main.size();
    } finally {
      lock.unlock();
    }
    added();
  }

  /** Puts back, at the front of the main list, goroutines that a P took from there. */
  void addChainFirst(G first, G last, int count) {
    lock.lock();
    try {
      main.addChainFirst(first, last, count);
      size = main.size();
    } finally {
      lock.unlock();
    }
    added();
  }

  void addThroughInbox(G g) {
    inbox().add(g);
    added();
  }

  private void added() {
    if (afterAdding != null) {
      afterAdding.run();
    }
  }

  /** The default lane only. Moves goroutines whose I/O is ready to the right list. */
  void addPolled(GList list) {
    if (wokenFirst) {
      woken.addAll(list);
      return;
    }
    lock.lock();
    try {
      main.takeAll(list);
      size = main.size();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Takes half of the main list, or all of it if there is only one P, but at most {@code max}. Go
   * divides by the number of Ps, which has many Ps meet on the lock for a few goroutines. Returns
   * the first and puts the others in {@code ring}, which must have room. An M that is going idle
   * cannot see goroutines while they move, so the caller must then wake a P for whatever is left.
   */
  @Nullable G poll(RunQueue ring, int procs, int max) {
    if (isMainEmpty()) {
      return null;
    }
    G first;
    lock.lock();
    try {
      for (Inbox inbox : inboxes) {
        inbox.drainTo(main);
      }
      int available = main.size();
      int share = Math.min(Math.min(available, available / Math.min(procs, 2) + 1), max);
      first = main.poll();
      if (share > 1) {
        main.moveTo(ring, share - 1);
      }
      size = main.size();
    } finally {
      lock.unlock();
    }
    if (size != 0) {
      added(); // They were in no list for a moment.
    }
    return first;
  }

  boolean isMainEmpty() {
    return size == 0 && mainSize() == 0;
  }

  int mainSize() {
    int total = size;
    for (Inbox inbox : inboxes) {
      total += inbox.size();
    }
    return total;
  }

  /**
   * Returns whether hogs keep work waiting, so that woken goroutines must not queue behind them.
   */
  boolean wokenGoFirst() {
    return wokenFirst;
  }

  /** Sysmon only. */
  public void setWokenFirst(boolean value) {
    if (wokenFirst != value) {
      wokenFirst = value;
    }
  }

  boolean hasWoken() {
    return !woken.isEmpty();
  }

  void addWoken(G g) {
    woken.add(g);
    added();
  }

  /** Returns a goroutine from the woken list, unless it is the turn of other work. */
  @Nullable G pollWokenInTurn() {
    if (woken.isEmpty()) {
      return null;
    }
    if (++wokenInARow > MAX_WOKEN_IN_A_ROW) {
      wokenInARow = 0;
      return null;
    }
    return woken.poll();
  }

  @Nullable G pollWoken() {
    return woken.poll();
  }

  void addPreempted(G g) {
    preempted.add(g);
    added();
  }

  @Nullable G pollPreempted() {
    return preempted.poll();
  }

  boolean hasPreempted() {
    return !preempted.isEmpty();
  }

  /** Removes a goroutine that is locked to its thread, if there is one. */
  @Nullable G pollThreadLocked() {
    G g;
    lock.lock();
    try {
      g = main.pollThreadLocked();
      size = main.size();
    } finally {
      lock.unlock();
    }
    return g != null ? g : preempted.pollThreadLocked();
  }

  /** Lists the goroutines that may not have started. */
  public void copyTo(List<G> target) {
    woken.copyTo(target);
    for (Inbox inbox : inboxes) {
      inbox.copyTo(target);
    }
    lock.lock();
    try {
      main.copyTo(target);
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether all three lists are empty. */
  boolean isEmpty() {
    return isMainEmpty() && preempted.isEmpty() && woken.isEmpty();
  }

  /** Returns about how many goroutines are in the woken and the main list. */
  public int sizeWithoutPreempted() {
    return woken.size() + mainSize();
  }

  /** Returns about how many goroutines are in the three lists. */
  public int size() {
    return sizeWithoutPreempted() + preempted.size();
  }
}
