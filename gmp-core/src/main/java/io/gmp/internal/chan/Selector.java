package io.gmp.internal.chan;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.sched.WaitReason;
import io.gmp.internal.sched.Waiter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Chooses one of several channel operations; Go's selectgo.
 *
 * <ol>
 *   <li>Try the arms in a random order, locking only a channel that looks ready. A busy select ends
 *       here, having taken one lock where Go takes them all.
 *   <li>Lock all the channels, by rank. If one is ready after all, start again: somebody else has
 *       made progress. Otherwise none is ready at this instant, so report that or queue on all.
 *   <li>Park. Peers, and the owner when it gives up, race for {@link #decision} with one CAS. A
 *       peer that loses drops that arm and tries the next waiter.
 *   <li>Leave the other queues, one lock at a time. A peer claims under the channel's lock, so
 *       after this nobody can decide the next wait with an arm from this one.
 * </ol>
 *
 * <p>No arm is queued during step 1, so a select never pairs with itself.
 */
public final class Selector {
  /** The result when no arm was chosen. */
  public static final int NONE = -1;

  private static final int UNDECIDED = -2;
  private static final Arm[] NO_ARMS = {};
  private static final Comparator<Arm> BY_RANK =
      Comparator.comparingLong(arm -> arm.channel.rank());
  private static final VarHandle IN_USE =
      Fields.handle(MethodHandles.lookup(), "inUse", boolean.class);
  private static final VarHandle DECISION =
      Fields.handle(MethodHandles.lookup(), "decision", int.class);

  private volatile boolean inUse;
  private volatile int decision;

  // The rest belongs to whoever set inUse.
  private Arm[] arms = new Arm[4];
  private int[] tryOrder = new int[4];
  private Arm[] lockOrder = NO_ARMS;
  private int size;
  private int chosen = NONE;
  private long seed = Simulator.newSeed();

  /** Set only during a wait, or whoever keeps the select would keep that thread reachable. */
  private @Nullable Waiter owner;

  /** Creates a selector with no arms. */
  public Selector() {}

  /** Adds an arm, whose index is the number of those before it. */
  public Arm add(Channel<?> channel, boolean sends) {
    enter();
    try {
      if (size == arms.length) {
        tryOrder = Arrays.copyOf(tryOrder, 2 * size);
        arms = Arrays.copyOf(arms, 2 * size);
      }
      Arm arm = new Arm(this, size, channel, sends);
      arms[size] = arm;
      tryOrder[size] = size;
      size++;
      return arm;
    } finally {
      exit();
    }
  }

  /** Completes a ready arm and returns its index, or {@link #NONE} if at one instant none was. */
  public int poll() {
    Headroom.ensure();
    enter();
    try {
      forgetChoice();
      do {
        chosen = tryArms();
      } while (chosen == NONE && !confirmNoneReady(false));
      return chosen;
    } finally {
      exit();
    }
  }

  /** As {@link #poll}, waiting until the deadline. Throws only if no arm was completed. */
  public int select(long deadline) throws InterruptedException {
    Headroom.ensure();
    enter();
    try {
      forgetChoice();
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      int ready = tryArms();
      chosen = ready == NONE ? await(deadline) : ready;
      return chosen;
    } finally {
      exit();
    }
  }

  private void forgetChoice() {
    if (chosen != NONE && !arms[chosen].sends) {
      arms[chosen].element = null;
    }
    chosen = NONE;
  }

  /** Shuffles only as far as it looks, which is as uniform as shuffling first. */
  private int tryArms() {
    int[] order = tryOrder;
    for (int left = size; left > 0; left--) {
      int pick = random(left);
      int index = order[pick];
      order[pick] = order[left - 1];
      order[left - 1] = index;
      Arm arm = arms[index];
      if (arm.isActive() && arm.tryNow()) {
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
      int ready = tryArms();
      if (ready != NONE) {
        owner = null;
        return ready;
      }
    }
    try {
      if (!waiter.awaitWake(announceWait(), deadline)) {
        giveUp(waiter);
      }
    } catch (RuntimeException | Error cannotPark) {
      if (giveUp(waiter)) {
        throw cannotPark;
      }
    } finally {
      leaveQueues(decision);
      owner = null;
    }
    if (decision == NONE && Thread.interrupted()) {
      throw new InterruptedException();
    }
    return decision;
  }

  /** Returns false, after its wake-up, if a peer had chosen an arm after all. */
  private boolean giveUp(Waiter waiter) {
    if (decide(NONE)) {
      return true;
    }
    waiter.awaitUninterruptibly(WaitReason.SELECT);
    return false;
  }

  /** Returns whether no arm is ready, and if so may queue them all in the same instant. */
  private boolean confirmNoneReady(boolean queue) {
    if (lockOrder.length != size) {
      Arm[] sorted = Arrays.copyOf(arms, size);
      Arrays.sort(sorted, BY_RANK);
      lockOrder = sorted;
    }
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

  /** Returns whether any arm may be ready. Arms of one channel are neighbours, and share a lock. */
  @SuppressWarnings("ReferenceEquality")
  private boolean lockAll() {
    boolean anyReady = false;
    Channel<?> latest = null;
    for (Arm arm : lockOrder) {
      arm.inWait = arm.isActive();
      if (arm.inWait) {
        if (arm.channel != latest) {
          latest = arm.channel;
          latest.lock();
        }
        anyReady |= arm.channel.mayBeReady(arm.sends);
      }
    }
    return anyReady;
  }

  @SuppressWarnings("ReferenceEquality")
  private void unlockAll() {
    Channel<?> latest = null;
    for (Arm arm : lockOrder) {
      if (arm.inWait && arm.channel != latest) {
        latest = arm.channel;
        latest.unlock();
      }
    }
  }

  private void joinQueues() {
    for (Arm arm : lockOrder) {
      if (arm.inWait) {
        arm.channel.enqueue(arm, arm.sends);
      }
    }
  }

  private WaitReason announceWait() {
    WaitReason reason = WaitReason.SELECT_NO_CASES;
    for (Arm arm : lockOrder) {
      if (arm.inWait) {
        arm.channel.waitBegan();
        reason = WaitReason.SELECT;
      }
    }
    return reason;
  }

  private void leaveQueues(int decided) {
    for (Arm arm : lockOrder) {
      if (arm.inWait) {
        if (arm.index != decided) {
          arm.channel.dequeue(arm, arm.sends);
        }
        arm.channel.waitEnded();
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
