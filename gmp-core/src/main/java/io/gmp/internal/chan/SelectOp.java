package io.gmp.internal.chan;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.wait.WaitQueue;
import io.gmp.internal.wait.WaitReason;
import io.gmp.internal.wait.Waiter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Chooses one of several channel operations; Go's selectgo.
 *
 * <ol>
 *   <li>Try the cases in a random order, locking only a channel that looks ready. A busy select
 *       ends here, having taken one lock where Go takes them all.
 *   <li>Lock all the channels, by rank. If one is ready after all, start again: somebody else has
 *       made progress. Otherwise none is ready at this instant, so report that or queue on all.
 *   <li>Park. Peers, and the owner when it gives up, race for {@link #decision} with one CAS. A
 *       peer that loses drops that case and tries the next waiter.
 *   <li>Leave the other queues, one lock at a time. A peer claims under the channel's lock, so
 *       after this nobody can decide the next wait with a case from this one.
 * </ol>
 *
 * <p>No case is queued during step 1, so a select never pairs with itself. In a select in order,
 * that step completes its case with all the channels locked: looking at one after another, it could
 * miss an element and then see a close that the sender made after it.
 */
public final class SelectOp implements WaitQueue {
  /** The result when no case was chosen. */
  public static final int NONE = -1;

  private static final int UNDECIDED = -2;
  private static final SelectCase[] NO_CASES = {};
  private static final Comparator<SelectCase> BY_RANK =
      Comparator.comparingLong(each -> each.channel.rank());
  private static final VarHandle IN_USE =
      Fields.handle(MethodHandles.lookup(), "inUse", boolean.class);
  private static final VarHandle DECISION =
      Fields.handle(MethodHandles.lookup(), "decision", int.class);

  private final boolean inOrder;
  private volatile boolean inUse;
  private volatile int decision;

  // The rest belongs to whoever set inUse.
  private SelectCase[] cases = new SelectCase[4];
  private int[] tryOrder = new int[4];
  private SelectCase[] lockOrder = NO_CASES;
  private int size;
  private int chosen = NONE;
  private long seed = Simulator.newSeed();

  /** Set only during a wait, or whoever keeps the select would keep that thread reachable. */
  private @Nullable Waiter owner;

  /** Creates a select with no cases, which chooses at random. */
  public SelectOp() {
    this(false);
  }

  /** Creates a select with no cases. If {@code inOrder}, the first ready case wins. */
  public SelectOp(boolean inOrder) {
    this.inOrder = inOrder;
  }

  /** Adds a case, whose index is the number of those before it. */
  public SelectCase add(Channel<?> channel, boolean sends) {
    enter();
    try {
      if (size == cases.length) {
        tryOrder = Arrays.copyOf(tryOrder, 2 * size);
        cases = Arrays.copyOf(cases, 2 * size);
      }
      SelectCase added = new SelectCase(this, size, channel, sends);
      cases[size] = added;
      tryOrder[size] = size;
      size++;
      return added;
    } finally {
      exit();
    }
  }

  /** Completes a ready case and returns its index, or {@link #NONE} if at one instant none was. */
  public int poll() {
    Headroom.ensure();
    enter();
    try {
      forgetChoice();
      do {
        chosen = tryCases();
      } while (chosen == NONE && !confirmNoneReady(false));
      return chosen;
    } finally {
      exit();
    }
  }

  /** As {@link #poll}, waiting until the deadline. Throws only if no case was completed. */
  public int select(long deadline) throws InterruptedException {
    Headroom.ensure();
    enter();
    try {
      forgetChoice();
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      int ready = tryCases();
      chosen = ready == NONE ? await(deadline) : ready;
      return chosen;
    } finally {
      exit();
    }
  }

  private void forgetChoice() {
    if (chosen != NONE && !cases[chosen].sends) {
      cases[chosen].element = null;
    }
    chosen = NONE;
  }

  private int tryCases() {
    return inOrder ? tryInOrder() : tryAtRandom();
  }

  private int tryInOrder() {
    if (size > 0 && cases[0].isActive() && cases[0].tryNow()) {
      return 0;
    }
    for (int i = size - 1; i >= 0; i--) { // Backwards, so that no case is staler than a later one.
      if (cases[i].isActive()) {
        cases[i].channel.refresh();
      }
    }
    int first = completeFirstReady();
    if (first != NONE) {
      cases[first].wakePeer();
    }
    return first;
  }

  private int completeFirstReady() {
    sortByRank();
    lockAll();
    try {
      for (int i = 0; i < size; i++) {
        if (cases[i].inWait && cases[i].channel.tryLocked(cases[i])) {
          return i;
        }
      }
      return NONE;
    } finally {
      unlockAll();
    }
  }

  /**
   * Shuffles the cases lazily as it tries them, which is as uniform as shuffling them all first.
   */
  private int tryAtRandom() {
    int[] order = tryOrder;
    for (int left = size; left > 0; left--) {
      int pick = random(left);
      int index = order[pick];
      order[pick] = order[left - 1];
      order[left - 1] = index;
      SelectCase each = cases[index];
      if (each.isActive() && each.tryNow()) {
        return index;
      }
    }
    return NONE;
  }

  /** The high half of Knuth's 64-bit linear congruential generator, scaled to the bound. */
  private int random(int bound) {
    seed = seed * 6364136223846793005L + 1442695040888963407L;
    return (int) (((seed >>> 32) * bound) >>> 32);
  }

  private int await(long deadline) throws InterruptedException {
    Waiter waiter = Waiter.current();
    owner = waiter;
    DECISION.set(this, UNDECIDED); // Published by the channels' locks.
    while (!confirmNoneReady(true)) {
      int ready = tryCases();
      if (ready != NONE) {
        owner = null;
        return ready;
      }
    }
    try {
      waiter.await(this, waitReason(), deadline);
    } finally {
      leaveQueues(decision);
      owner = null;
    }
    return decision;
  }

  @Override
  public boolean withdraw(Waiter waiter) {
    return decide(NONE);
  }

  /** Returns whether no case is ready, and if so may queue them all in the same instant. */
  private boolean confirmNoneReady(boolean queue) {
    sortByRank();
    boolean anyReady = lockAll();
    try {
      if (!anyReady && queue) {
        joinQueues();
      }
      return !anyReady;
    } finally {
      unlockAll();
    }
  }

  private void sortByRank() {
    if (lockOrder.length != size) {
      SelectCase[] sorted = Arrays.copyOf(cases, size);
      Arrays.sort(sorted, BY_RANK);
      lockOrder = sorted;
    }
  }

  /**
   * Returns whether any case may be ready. Cases of one channel are neighbours, and share a lock.
   */
  @SuppressWarnings("ReferenceEquality")
  private boolean lockAll() {
    boolean anyReady = false;
    Channel<?> latest = null;
    for (SelectCase each : lockOrder) {
      each.inWait = each.isActive();
      if (each.inWait) {
        if (each.channel != latest) {
          latest = each.channel;
          latest.lock();
        }
        anyReady |= each.channel.mayBeReady(each.sends);
      }
    }
    return anyReady;
  }

  @SuppressWarnings("ReferenceEquality")
  private void unlockAll() {
    Channel<?> latest = null;
    for (SelectCase each : lockOrder) {
      if (each.inWait && each.channel != latest) {
        latest = each.channel;
        latest.unlock();
      }
    }
  }

  /** In the order of the latest try, since of two cases on one channel the first wins. */
  private void joinQueues() {
    for (int i = 0; i < size; i++) {
      SelectCase each = cases[tryOrder[i]];
      if (each.inWait) {
        each.channel.enqueue(each, each.sends);
      }
    }
  }

  private WaitReason waitReason() {
    for (SelectCase each : lockOrder) {
      if (each.inWait) {
        return WaitReason.SELECT;
      }
    }
    return WaitReason.SELECT_NO_CASES;
  }

  @Override
  public void waitBegan() {
    for (SelectCase each : lockOrder) {
      if (each.inWait) {
        each.channel.waitBegan();
      }
    }
  }

  private void leaveQueues(int decided) {
    for (SelectCase each : lockOrder) {
      if (each.inWait) {
        if (each.index != decided) {
          each.channel.dequeue(each, each.sends);
        }
        each.channel.waitEnded();
      }
    }
  }

  /** Ends the current wait with that result, unless somebody else has. */
  boolean decide(int result) {
    return DECISION.compareAndSet(this, UNDECIDED, result);
  }

  void wake() {
    requireNonNull(owner).wake();
  }

  int chosen() {
    return chosen;
  }

  private void enter() {
    if (!IN_USE.compareAndSet(this, false, true)) {
      throw shared();
    }
  }

  private void exit() {
    IN_USE.setRelease(this, false);
  }

  void checkIdle() {
    if (inUse) {
      throw shared();
    }
  }

  private static IllegalStateException shared() {
    return new IllegalStateException("this Select is in use by another goroutine");
  }
}
