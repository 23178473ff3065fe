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
 * when a search finds nothing else, or on a credit that grows by 2 % of the Ps' time.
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
  private static final long TURN_NANOS = 500_000;
  private static final int BACKGROUND_PERCENT = 2;

  /** Bounds both what the background saves up, and what it owes for time that nobody wanted. */
  private static final long MAX_CREDIT_NANOS = 2_000_000;

  private final LaneState standard;
  private final Procs procs;
  private final SpinLock lock = new SpinLock();

  /** The default lane is in neither. Its producers would all have to take the lock. */
  private final LaneHeap foreground = new LaneHeap();

  private final LaneHeap background = new LaneHeap();

  // Written under the lock, read without.
  private volatile long creditNanos;
  private volatile int backgroundComputing;
  private volatile int backgroundOverruns;
  private volatile int foregroundOverruns;

  LaneChooser(LaneState standard, Procs procs) {
    this.standard = standard;
    this.procs = procs;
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
    return foreground.size() != 0 || (background.size() != 0 && allowsBackground());
  }

  /** Returns whether one more P may serve {@code lane}. */
  boolean allows(LaneState lane) {
    return lane.hasRoom() && (!lane.settings.background() || allowsBackground());
  }

  /** A P is no spare one while an overrun has the core. */
  private boolean allowsBackground() {
    return creditNanos > 0 || backgroundComputing + foregroundOverruns < procs.count();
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
    return creditNanos > 0 && background.size() != 0;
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
        || (p.lane.settings.background() && nanos >= creditNanos && foregroundWaits());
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
      LaneState next = creditNanos > 0 ? firstWithWork(background) : null;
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
      LaneState next = allowsBackground() ? firstWithWork(background) : null;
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
      countComputing(lane, 1);
      p.setLane(lane);
    }
    return lane;
  }

  private void stopServing(P p) {
    LaneState lane = p.lane;
    if (lane != standard) {
      p.setLane(standard);
      countComputing(lane, -1);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  private void countComputing(LaneState lane, int change) {
    lane.computing += change;
    if (lane.settings.background()) {
      backgroundComputing += change;
    }
    updateListing(lane);
  }

  // Time.

  /** Any thread. Charges {@code lane} for running time. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  void charge(LaneState lane, long nanos) {
    LaneHeap heap = heapOf(lane);
    lock.lock();
    try {
      lane.runningNanos += nanos;
      if (!lane.listed && (lane != standard || standard.queue.isEmpty())) {
        heap.catchUp(lane);
      }
      advanceClock(heap, lane);
      lane.virtualTime += (double) nanos / lane.settings.weight();
      if (lane.listed) {
        heap.siftDown(lane);
      }
      if (lane.settings.background()) {
        addCredit(-nanos);
      }
    } finally {
      lock.unlock();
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

  private void addCredit(long nanos) {
    creditNanos = Math.clamp(creditNanos + nanos, -MAX_CREDIT_NANOS, MAX_CREDIT_NANOS);
  }

  /**
   * Sysmon only, at each pass. Gives waiting background lanes their share of the time that has
   * passed, less what their overruns have taken. Returns whether the caller must wake a P.
   */
  public boolean accrue(long nanos) {
    if (background.size() == 0) {
      return false;
    }
    lock.lock();
    try {
      boolean allowed = allowsBackground();
      addCredit(nanos * procs.count() * BACKGROUND_PERCENT / 100 - nanos * backgroundOverruns);
      return !allowed && allowsBackground();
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

  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  private void countOverruns(@Nullable LaneState lane, int change) {
    if (lane == null) {
      return;
    }
    if (lane.settings.background()) {
      backgroundOverruns += change;
    } else {
      foregroundOverruns += change;
    }
    if (lane != standard) {
      countComputing(lane, change);
    }
  }
}
