package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.timer.TimerHeap;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A processor: the right to run goroutines, with the queues and caches that need no lock because of
 * it. "Owner" below means an M inside its {@link Guard}, or whoever holds the P between two Ms.
 */
final class P extends Padded {
  final int id;
  final TimerHeap timers = new TimerHeap();
  final Ledger ledger = new Ledger();
  final StackCache stacks;
  final Fairness fairness;

  /** Replaced now and then by the owner; see {@link #renewQueue}. */
  volatile RunQueue queue;

  /** The M that holds this P, so that a retaker can find its guard. */
  volatile @Nullable M m;

  /** Set by sysmon, cleared by the owner: the current slice is over. */
  volatile boolean sliceExpired;

  /** Set by a resize: whoever releases this P must not list it as idle. */
  volatile boolean retiring;

  /** Set under the idle lock when a retiring P has been released; it then belongs to the resize. */
  volatile boolean retired;

  // Written by the owner. Others read them racily, and only to see whether they have changed.
  /** Slices begun. */
  int schedTick;

  /** Dispatches from runnext, which inherit the slice. */
  int nextTick;

  /** The latest slice that had such a dispatch. */
  int chainTick = -1;

  /** Whether {@link Fairness} may have a goroutine to put ahead of the ring. */
  boolean turnsPending;

  int spawnsOnQueue;
  long steals;
  long handOffs;
  long preemptions;

  P(int id, Engine engine) {
    this.id = id;
    queue = new RunQueue(engine.global, RunQueue.CAPACITY, 0);
    stacks = new StackCache(engine.spareStacks);
    fairness = new Fairness(engine, this);
  }

  /**
   * Owner only. Moves the queued goroutines to a new queue, after which the caller must wake a P.
   * Under G1, storing a reference costs a fence unless the target object is newly allocated, and a
   * spawn stores two.
   */
  void renewQueue() {
    RunQueue old = queue;
    RunQueue fresh = old.emptyCopy();
    for (G g = old.poll(); g != null; g = old.poll()) {
      fresh.add(g);
    }
    G next = old.pollNext();
    if (next != null) {
      fresh.addNext(next);
    }
    queue = fresh;
  }

  /** Returns a number that changes at every dispatch. */
  int progress() {
    VarHandle.acquireFence(); // Keeps the reads inside a watcher's loop.
    return schedTick + nextTick;
  }

  /**
   * Takes this P from {@code holder} if that is outside the runtime. True makes the caller owner.
   */
  boolean retakeFrom(M holder) {
    if (!holder.guard.retake(id)) {
      return false;
    }
    m = null;
    holder.preempt = true;
    holder.engine.probes.lostP(holder, this);
    return true;
  }
}
