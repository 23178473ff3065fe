package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.timer.TimerHeap;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A processor: the right to run goroutines. It holds the queue and the caches that need no lock,
 * because only the P's owner changes them.
 */
public final class P extends Padded {
  private static final int RENEW_QUEUE_SPAWNS = 1 << 14;

  final int id;
  final TimerHeap timers;
  final IdleList.Node<P> idleNode = new IdleList.Node<>(this);
  final GoroutineCount.Shard counts = new GoroutineCount.Shard();
  final StackPool.Cache stacks;
  final Fairness fairness;
  final Steal steal;
  private final LaneChooser chooser;

  /** Replaced now and then by the owner; see {@link #renewQueueIfDue}. */
  volatile RunQueue queue;

  /** The lane that this P serves. Written by the owner. */
  volatile LaneState lane;

  /** The M that holds this P, so that a retaker can find its guard. */
  volatile @Nullable M m;

  /** Set by sysmon, cleared by the owner: the current slice is over. */
  volatile boolean sliceExpired;

  /** Set by a resize: whoever releases this P must not list it as idle. */
  volatile boolean retiring;

  /** Set by {@link Idle} when a retiring P has been released. The resize then owns it. */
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

  /** Whether a thief last saw a runnext chain here. A hint, which any thread writes racily. */
  boolean runsChain;

  long steals;
  long handOffs;
  long preemptions;

  private int spawnsOnQueue;

  P(int id, Engine engine) {
    this.id = id;
    ProcMask timed = engine.procs.timed;
    timers = new TimerHeap(mayHaveTimers -> timed.set(id, mayHaveTimers));
    queue = new RunQueue(engine.global, RunQueue.CAPACITY, 0);
    lane = engine.lanes.standard;
    chooser = engine.lanes.chooser;
    stacks = new StackPool.Cache(engine.stackPool);
    fairness = new Fairness(engine, this);
    steal = new Steal(engine, this);
  }

  /**
   * Owner only, at each spawn. Now and then moves the queued goroutines to a new queue, and returns
   * true; the caller must then wake a P. Under G1, storing a reference costs a fence unless the
   * target object is newly allocated, and a spawn stores two.
   */
  boolean renewQueueIfDue() {
    if ((++spawnsOnQueue & (RENEW_QUEUE_SPAWNS - 1)) != 0) {
      return false;
    }
    queue = queue.moveToNewQueue();
    return true;
  }

  /** Owner only. Whatever the queue holds must be of that lane. */
  void setLane(LaneState served) {
    queue.overflowTo(served.queue);
    lane = served;
  }

  /** Returns the queue from which this P takes work that is on no P. */
  GlobalQueue laneQueue() {
    return lane.queue;
  }

  /** Returns whether a P that serves the default lane may take this one's goroutines. */
  boolean mayBeStolenFrom() {
    return !Lanes.armed() || chooser.allows(lane);
  }

  /** Returns whether goroutines of this P's lane wait that no further P may take. */
  public boolean keepsItsLaneWaiting() {
    return !mayBeStolenFrom() && !(queue.isEmpty() && laneQueue().isEmpty());
  }

  /** Owner only. Gives up another lane than the default one. The caller must then wake a P. */
  void leaveLane() {
    if (Lanes.armed()) {
      chooser.leave(this);
    }
  }

  /** Returns a number that changes at every dispatch. */
  public int progress() {
    VarHandle.acquireFence(); // Keeps the compiler from lifting the reads out of a loop.
    return schedTick + nextTick;
  }

  /** Returns whether one of this P's timers is due. */
  public boolean hasDueTimer() {
    long earliest = timers.earliest();
    return earliest != NEVER && earliest <= Clock.now();
  }

  /**
   * Takes this P from {@code holder}, unless that is in the runtime. The caller then owns it. The
   * holder's goroutine goes on as an overrun, unless it is in a blocking call.
   */
  public boolean retakeFrom(M holder) {
    if (!retakeFrom(holder, M.Loss.OVERRUN)) {
      return false;
    }
    if (holder.isInSyscall()) {
      holder.changeLoss(M.Loss.OVERRUN, null);
    } else {
      holder.engine.sysmon.watch(holder);
    }
    return true;
  }

  /**
   * An overrun is counted while this P still serves its lane, so the cap never seems to have room.
   */
  boolean retakeFrom(M holder, M.Loss why) {
    if (!holder.guard.retake(id, why)) {
      return false;
    }
    m = null;
    holder.preempt = true;
    try {
      holder.recordLossOf(this);
      holder.lossChanged(lane);
    } catch (OutOfMemoryError e) {
      // The accounts may be off, but the caller owns this P now and must hear so.
    }
    return true;
  }

  /** Sysmon only. Ends the current slice. */
  public void expireSlice() {
    sliceExpired = true;
  }

  /** Keeps this P off the idle list from now on. */
  public void beginRetiring() {
    retiring = true;
  }

  /** Returns whether this P has been released since {@link #beginRetiring}. */
  public boolean isRetired() {
    return retired;
  }

  /** Owner only. Moves the goroutines to the global queue, and the timers to {@code remaining}. */
  public void drain(P remaining) {
    leaveLane();
    queue.spillAll();
    stacks.orphanAll();
    timers.close();
    timers.moveAllTo(remaining.timers);
  }

  void revive() {
    retiring = false;
    retired = false;
    timers.reopen();
  }

  // For sysmon and diagnostics, which read racily.

  public LaneState lane() {
    return lane;
  }

  public int id() {
    return id;
  }

  public @Nullable M holder() {
    return m;
  }

  public RunQueue queue() {
    return queue;
  }

  public TimerHeap timers() {
    return timers;
  }

  public int freeStacks() {
    return stacks.size();
  }

  public int schedTick() {
    return schedTick;
  }

  public long spawns() {
    return counts.spawned();
  }

  public long steals() {
    return steals;
  }

  public long handOffs() {
    return handOffs;
  }

  public long preemptions() {
    return preemptions;
  }
}
