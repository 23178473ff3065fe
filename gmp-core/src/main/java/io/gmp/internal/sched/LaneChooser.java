package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.concurrent.SpinLock;
import org.jspecify.annotations.Nullable;

/**
 * Decides which lane each P serves.
 *
 * <p>A P serves one lane at a time, for a <em>turn</em>. Its ring and runnext hold only that lane's
 * goroutines, and overflow to that lane's queue, so within a turn a spawn or a switch shares
 * nothing. A turn ends at the first switch after half a millisecond, or when the lane has no more
 * work. If another lane waits, the P then gives its ring back and serves the lane that has had the
 * least running time for its weight. A P that serves no other lane serves the default one.
 *
 * <p>The cap counts the Ps that serve a lane, and the lane's overruns. Whoever takes a P from a
 * goroutine counts that as an overrun before the P leaves the lane. A background lane is served
 * when a search finds nothing else, or when its {@link BackgroundShare} is due.
 *
 * <p>A lane is <em>listed</em> while it has both work and room, and {@link Idle} counts a listed
 * lane as work. None that should be listed is left out, because each side writes before it reads:
 *
 * <pre>
 * a producer                a P that unlists an empty lane     whoever makes room
 * 1. add to the queue       1. unlist it                       1. lower the count
 * 2. read: listed? room?    2. read the queue                  2. read the queue
 * </pre>
 *
 * <p>Whoever makes room is a producer for {@link Idle} too, and must then wake a P. A queue can
 * look empty while a P moves goroutines within it, so that P is the producer of those that it
 * leaves.
 */
public final class LaneChooser extends Padded {
  static final long TURN_NANOS = 500_000;

  /** The least that {@link #maxChargeNanos} can be, however short the slices are. */
  private static final long MIN_MAX_CHARGE_NANOS = 50_000_000;

  private final LaneState standard;
  private final SpinLock lock = new SpinLock();

  /** The default lane is in neither. Its producers would all have to take the lock. */
  private final LaneHeap foreground = new LaneHeap();

  private final LaneHeap background = new LaneHeap();

  private final BackgroundShare backgroundShare;

  /**
   * The most that one charge counts towards a lane's share. Paying in full for a loop that never
   * yielded would stop all the lane's other goroutines for as long again.
   */
  private final long maxChargeNanos;

  LaneChooser(LaneState standard, Procs procs, long sliceNanos) {
    this.standard = standard;
    backgroundShare = new BackgroundShare(procs);
    maxChargeNanos = Math.max(MIN_MAX_CHARGE_NANOS, 2 * Math.min(sliceNanos, Long.MAX_VALUE / 2));
  }

  void ensureCapacity(int lanes) {
    lock.lock();
    try {
      foreground.ensureCapacity(lanes);
      background.ensureCapacity(lanes);
    } finally {
      lock.unlock();
    }
  }

  private LaneHeap heapOf(LaneState lane) {
    return lane.settings.background() ? background : foreground;
  }

  // What waits.

  /** Called after each addition to a lane's queue. */
  void listIfReady(LaneState lane) {
    if (!lane.listed && lane.hasRoom()) {
      lock.lock();
      try {
        if (!lane.listed && lane.computing == 0) {
          heapOf(lane).catchUp(lane);
        }
        updateListing(lane);
      } finally {
        lock.unlock();
      }
    }
  }

  private void updateListing(LaneState lane) {
    if (lane.listed && !lane.isReady()) {
      lane.listed = false;
      if (lane.isReady()) {
        lane.listed = true;
      } else {
        heapOf(lane).remove(lane); // Not sooner, or an M that goes idle could miss the lane.
      }
    } else if (!lane.listed && lane.isReady()) {
      heapOf(lane).add(lane);
      lane.listed = true;
    }
  }

  /** Returns whether an idle P would find work in a lane's queue, apart from the default one's. */
  boolean hasWork() {
    return foreground.size() != 0 || (background.size() != 0 && backgroundShare.allowsOneMore());
  }

  /** Returns whether one more P may serve {@code lane}. */
  boolean allows(LaneState lane) {
    return lane.hasRoom() && (!lane.settings.background() || backgroundShare.allowsOneMore());
  }

  /** Returns whether a lane waits that is not a background one. */
  public boolean foregroundWaits() {
    return foreground.size() != 0 || !standard.queue.isEmpty();
  }

  /** Returns whether a P that runs foreground work should make room for a lane that is listed. */
  boolean hasUrgentWork() {
    return foreground.size() != 0 || isBackgroundDue();
  }

  private boolean isBackgroundDue() {
    return backgroundShare.isDue() && background.size() != 0;
  }

  /**
   * Returns about how many goroutines wait in the foreground lane that is next, if any is listed.
   */
  public int nextLanesLength() {
    if (foreground.size() == 0) {
      return 0;
    }
    lock.lock();
    try {
      LaneState next = foreground.first();
      return next == null ? 0 : next.queue.sizeWithoutPreempted();
    } finally {
      lock.unlock();
    }
  }

  // Turns. The caller owns the P.

  /** Returns whether {@code p}'s turn is over, after that much running time in it. */
  boolean isTurnOver(P p, long nanos) {
    return nanos >= TURN_NANOS
        || (p.lane.settings.background()
            && nanos >= backgroundShare.creditNanos()
            && foregroundWaits());
  }

  /**
   * Begins {@code p}'s next turn. Returns the lane, or null if none waits but for background lanes
   * that are not due. The P then serves the default lane, and should search.
   */
  @Nullable LaneState nextTurn(P p) {
    LaneState current = p.lane;
    if (!current.settings.background() && !hasRival(current)) {
      if (!p.queue.isEmpty() || !current.queue.isEmpty()) {
        return current;
      }
      if (current == standard) {
        return null;
      }
    }
    giveRingBack(p);
    lock.lock();
    try {
      stopServing(p);
      LaneState next = backgroundShare.isDue() ? firstWithWork(background) : null;
      if (next == null) {
        next = chooseForeground();
      }
      return next == null ? null : serve(p, next);
    } finally {
      lock.unlock();
    }
  }

  private boolean hasRival(LaneState lane) {
    return foreground.size() > (lane.listed ? 1 : 0)
        || (lane != standard && !standard.queue.isEmpty())
        || isBackgroundDue();
  }

  private @Nullable LaneState chooseForeground() {
    LaneState listed = firstWithWork(foreground);
    if (standard.queue.isEmpty()) {
      return listed;
    }
    foreground.catchUp(standard);
    return listed != null && listed.virtualTime < standard.virtualTime ? listed : standard;
  }

  /** A lane stays listed when the Ps that serve it empty its queue, until it comes first here. */
  private @Nullable LaneState firstWithWork(LaneHeap heap) {
    for (LaneState lane = heap.first(); lane != null; lane = heap.first()) {
      if (!lane.queue.isEmpty()) {
        return lane;
      }
      updateListing(lane);
    }
    return null;
  }

  /** For a P that found nothing else and serves the default lane. Returns the lane, if any. */
  @Nullable LaneState serveBackground(P p) {
    if (background.size() == 0) {
      return null;
    }
    lock.lock();
    try {
      LaneState next = backgroundShare.allowsOneMore() ? firstWithWork(background) : null;
      return next == null ? null : serve(p, next);
    } finally {
      lock.unlock();
    }
  }

  /** For a P that serves the default lane, and has found another's work. False if it may not. */
  boolean tryServe(P p, LaneState lane) {
    if (lane == standard) {
      return true;
    }
    lock.lock();
    try {
      boolean allowed = allows(lane);
      if (allowed) {
        serve(p, lane);
      }
      return allowed;
    } finally {
      lock.unlock();
    }
  }

  /** Makes {@code p} serve the default lane. If it served another, the caller must wake a P. */
  void leave(P p) {
    if (p.lane == standard) {
      return;
    }
    giveRingBack(p);
    lock.lock();
    try {
      stopServing(p);
    } finally {
      lock.unlock();
    }
  }

  private static void giveRingBack(P p) {
    p.queue.giveBackTo(p.lane.queue);
  }

  private LaneState serve(P p, LaneState lane) {
    if (lane != standard) {
      backgroundShare.countServing(lane, 1);
      countComputing(lane, 1);
      p.setLane(lane);
    }
    return lane;
  }

  private void stopServing(P p) {
    LaneState lane = p.lane;
    if (lane != standard) {
      p.setLane(standard);
      backgroundShare.countServing(lane, -1);
      countComputing(lane, -1);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  private void countComputing(LaneState lane, int change) {
    lane.computing += change;
    updateListing(lane);
  }

  // Time.

  /** Any thread. Charges {@code lane} for running time. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  void charge(LaneState lane, long nanos) {
    lock.lock();
    try {
      lane.runningNanos += nanos;
      useShare(lane, Math.min(nanos, maxChargeNanos));
    } finally {
      lock.unlock();
    }
  }

  /**
   * Counts a turn against the share of a lane whose goroutine has lost its P. That goroutine is
   * charged only when it yields, and until then its lane would be chosen again and again.
   */
  void chargeLostTurn(LaneState lane) {
    lock.lock();
    try {
      useShare(lane, TURN_NANOS);
    } finally {
      lock.unlock();
    }
  }

  private void useShare(LaneState lane, long nanos) {
    LaneHeap heap = heapOf(lane);
    advanceClock(heap, lane);
    lane.virtualTime += (double) nanos / lane.settings.weight();
    if (lane.listed) {
      heap.siftDown(lane);
    } else if (lane != standard || standard.queue.isEmpty()) {
      heap.limitLag(lane); // Not sooner: the clock has moved on during this very stretch.
    }
    if (lane.settings.background()) {
      backgroundShare.spend(nanos);
    }
  }

  /** The clock follows the least virtual time among the lane that ran and those that wait. */
  private void advanceClock(LaneHeap heap, LaneState ran) {
    LaneState least = ran;
    LaneState listed = firstWithWork(heap);
    if (listed != null && listed.virtualTime < least.virtualTime) {
      least = listed;
    }
    if (heap == foreground
        && standard.virtualTime < least.virtualTime
        && !standard.queue.isEmpty()) {
      least = standard;
    }
    heap.advanceTo(least);
  }

  /**
   * Sysmon only, at each pass. Gives waiting background lanes their share of that much time, summed
   * over the Ps. Returns whether the caller must wake a P.
   */
  public boolean accrue(long nanos) {
    if (background.size() == 0) {
      return false;
    }
    lock.lock();
    try {
      boolean allowed = backgroundShare.allowsOneMore();
      backgroundShare.accrue(nanos);
      return !allowed && backgroundShare.allowsOneMore();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Any thread. Moves {@code m} to the lane that should count it. The caller must then wake a P.
   */
  void recount(M m, @Nullable LaneState served) {
    lock.lock();
    try {
      LaneState before = m.overrunIn;
      LaneState after = m.overrunsIn(served);
      m.overrunIn = after;
      countOverruns(after, 1);
      countOverruns(before, -1);
    } finally {
      lock.unlock();
    }
  }

  private void countOverruns(@Nullable LaneState lane, int change) {
    if (lane == null) {
      return;
    }
    backgroundShare.countOverruns(lane, change);
    if (lane != standard) {
      countComputing(lane, change);
    }
  }
}
