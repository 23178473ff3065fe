package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.jdk.VirtualThreads;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** One lane as the kernel sees it: its settings, its runnable goroutines, and what it has used. */
public final class LaneState extends Padded {
  /** The weight of the default lane. */
  public static final int DEFAULT_WEIGHT = 100;

  /** The cap of a lane that has none. */
  public static final int UNCAPPED = Integer.MAX_VALUE;

  private static final int MAX_INBOXES = 4;
  private static final int STRIPES =
      Math.min(Integer.highestOneBit(Runtime.getRuntime().availableProcessors()), 64);

  /** The longs in a cache line. */
  private static final int STRIDE = 8;

  // The counts in each line.
  private static final int GOROUTINES_IN = 0;
  private static final int GOROUTINES_OUT = 1;
  private static final int ENTRIES_IN = 2;
  private static final int ENTRIES_OUT = 3;

  /**
   * A lane's settings, already checked.
   *
   * @param cap how many of its goroutines may compute at once
   */
  public record Settings(String name, int weight, boolean background, int cap) {}

  final Lanes owner;
  final Settings settings;
  final GlobalQueue queue;

  /** The membership that the lane's descendants share, since they hold no place. */
  final Membership plain = new Membership(this, null, null);

  /** Null if the lane cannot be held back. Its offers then go on the Ps' shelves. */
  final LaneShelves.@Nullable Shelf shelf;

  /** They only grow, so reading all that went out and then all that came in never gives too few. */
  private final AtomicLongArray counts = new AtomicLongArray(STRIPES * STRIDE);

  private final AtomicLong reportedNanos = new AtomicLong();

  // Written under the lock of LaneChooser. The volatile ones are read without it.

  /** The running time for its weight. A double, since a light lane's would overflow a long. */
  double virtualTime;

  volatile long runningNanos;

  /** Whether the lane is in a {@link LaneHeap}, and is not about to be removed. */
  volatile boolean listed;

  int heapIndex;

  /** The Ps that serve this lane, plus its goroutines that overrun. Not kept for the default. */
  volatile int computing;

  /** When a turn first began with other work than the lane's preempted goroutines. Racy. */
  long passedOverAt = NEVER;

  /** What the layer above keeps for this lane. */
  private volatile @Nullable Object admission;

  // Written under the lock of LaneRegistry.
  volatile boolean closed;
  @Nullable LaneState nextClosed;

  /** The running time at which sysmon found the lane stuck, or -1. Any switch adds to that time. */
  private volatile long heldUpAt = -1;

  /** Creates the default lane, whose queue is the engine's. */
  LaneState(Lanes owner, GlobalQueue queue) {
    this.owner = owner;
    this.queue = queue;
    settings = new Settings(Lanes.DEFAULT_NAME, DEFAULT_WEIGHT, false, UNCAPPED);
    shelf = null;
  }

  LaneState(Lanes owner, Settings settings, LaneChooser chooser) {
    this.owner = owner;
    this.settings = settings;
    queue = new GlobalQueue(Math.min(STRIPES, MAX_INBOXES), () -> chooser.listIfReady(this));
    shelf = canBeHeldBack() ? new LaneShelves.Shelf(this) : null;
  }

  /** Returns whether the lane's goroutines may have to wait though a P is idle. */
  boolean canBeHeldBack() {
    return settings.background || isCapped();
  }

  boolean isCapped() {
    return settings.cap != UNCAPPED;
  }

  /** Returns whether the cap allows one more P. */
  boolean hasRoom() {
    return computing < settings.cap;
  }

  /** Returns whether one more P would find work here. */
  boolean isReady() {
    return hasRoom() && !queue.isEmpty();
  }

  /** Any thread. Counts a goroutine in, or out if {@code change} is negative. */
  void countGoroutines(int change) {
    count(change > 0 ? GOROUTINES_IN : GOROUTINES_OUT);
  }

  /**
   * Counts an entry in, unless the lane is closed. {@link #endEntry} must follow. It counts and
   * then reads the flag, and {@link #hasEnded} does the reverse.
   */
  public boolean tryBeginEntry() {
    if (closed) {
      return false; // Uncounted, so that refused entries cannot keep the name in use.
    }
    count(ENTRIES_IN);
    if (closed) {
      endEntry();
      return false;
    }
    return true;
  }

  public void endEntry() {
    count(ENTRIES_OUT);
  }

  /** Each carrier has a line of its own, as far as they go round. */
  private void count(int which) {
    int stripe = (int) VirtualThreads.currentCarrier().threadId() & (STRIPES - 1);
    counts.getAndIncrement(stripe * STRIDE + which);
  }

  private long sum(int which) {
    long sum = 0;
    for (int stripe = 0; stripe < STRIPES; stripe++) {
      sum += counts.get(stripe * STRIDE + which);
    }
    return sum;
  }

  /** Returns how many goroutines are in the lane, or a few more. Not kept for the default lane. */
  public long goroutines() {
    long out = sum(GOROUTINES_OUT);
    return sum(GOROUTINES_IN) - out;
  }

  /** Returns whether the lane is closed, and all that it accepted has ended. */
  boolean hasEnded() {
    if (!closed) {
      return false;
    }
    long out = sum(GOROUTINES_OUT) + sum(ENTRIES_OUT);
    return sum(GOROUTINES_IN) + sum(ENTRIES_IN) == out;
  }

  public Settings settings() {
    return settings;
  }

  /** Returns the goroutines that are runnable and on no P. */
  public GlobalQueue queue() {
    return queue;
  }

  /** Returns the running time of the stretches that have been charged. */
  public long runningNanos() {
    return runningNanos;
  }

  /** Returns the running time with {@code uncharged} added, and never less than it did before. */
  public long reportRunningNanos(long uncharged) {
    return reportedNanos.accumulateAndGet(runningNanos + uncharged, Math::max);
  }

  /** Returns whether as many goroutines compute as the cap allows. */
  public boolean isAtCap() {
    return !hasRoom();
  }

  public @Nullable Object admission() {
    return admission;
  }

  public void setAdmission(Object value) {
    admission = value;
  }

  /** Refuses new entries. The name is free once the goroutines have ended. */
  public void close() {
    owner.registry.close(this);
  }

  public boolean isClosed() {
    return closed;
  }

  /** Returns whether sysmon found the lane stuck behind loops, and it has not moved since. */
  public boolean isHeldUp() {
    return heldUpAt == runningNanos;
  }

  public void setHeldUp(boolean value) {
    heldUpAt = value ? runningNanos : -1;
  }

  /** Returns what messages call the lane. */
  public String title() {
    return "lane ".concat(Log.quote(settings.name));
  }
}
