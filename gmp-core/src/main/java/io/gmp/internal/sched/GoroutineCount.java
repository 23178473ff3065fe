package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.Padded;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts live goroutines, and knows whether the engine still accepts new ones.
 *
 * <p>Each P and each inbox counts in a {@link Shard} of its own. The counts only grow, so reading
 * all finishes and then all spawns never gives too few. Closing relies on that:
 *
 * <ol>
 *   <li>After {@link #close}, only a live goroutine of this engine can spawn.
 *   <li>So once the count is zero, it stays zero.
 *   <li>Whoever may have brought it there, by finishing without a P or by idling one, wakes sysmon.
 *   <li>Sysmon sees the zero, and terminates the engine.
 * </ol>
 */
public final class GoroutineCount {
  private final Procs procs;
  private final GlobalQueue global;
  private final SysmonSignal sysmon;

  /** The next batch of ids. */
  private final AtomicLong ids = new AtomicLong(1);

  /** How many waits for a count of zero are in progress, apart from a close. */
  private final AtomicInteger zeroWaits = new AtomicInteger();

  private volatile boolean closed;
  private volatile boolean cancelling;
  private volatile boolean terminated;

  GoroutineCount(Procs procs, GlobalQueue global, SysmonSignal sysmon) {
    this.procs = procs;
    this.global = global;
    this.sysmon = sysmon;
  }

  /** Gives {@code g} its id, and counts it in a shard that the caller may write. */
  void admit(G g, Shard shard) {
    long count = shard.spawned;
    long offset = count & (Shard.ID_BATCH - 1);
    if (offset == 0) {
      shard.idBase = ids.getAndAdd(Shard.ID_BATCH);
    }
    g.id = shard.idBase + offset;
    Shard.SPAWNED.setRelease(shard, count + 1);
  }

  /** Returns how many goroutines are live. While that changes it can be too high, never too low. */
  public long live() {
    long live = 0;
    for (Inbox inbox : global.inboxes()) {
      live -= inbox.counts.finished();
    }
    for (P p : procs.all()) {
      live -= p.counts.finished();
    }
    live += spawnedWithoutP();
    for (P p : procs.all()) {
      live += p.counts.spawned();
    }
    return live;
  }

  /** Returns how many goroutines were spawned by threads that had no P. */
  public long spawnedWithoutP() {
    long spawned = 0;
    for (Inbox inbox : global.inboxes()) {
      spawned += inbox.spawned();
    }
    return spawned;
  }

  /** Any thread. Counts goroutines that have ended where there was no P to count them. */
  public void countFinishesWithoutP(int count) {
    Inbox inbox = global.inbox();
    for (int i = 0; i < count; i++) {
      inbox.countFinish();
    }
    VarHandle.fullFence(); // The count and the unlock were only release stores.
    mayHaveReachedZero();
  }

  /** Call after a fence. Pairs with the write of {@link #closed} before sysmon counts. */
  void mayHaveReachedZero() {
    if (closed || zeroWaits.get() != 0) {
      sysmon.wake();
    }
  }

  /** Has sysmon woken whenever the count may have reached zero, until {@link #endZeroWait}. */
  public void beginZeroWait() {
    zeroWaits.incrementAndGet();
    sysmon.wake();
  }

  /** Undoes one {@link #beginZeroWait}. */
  public void endZeroWait() {
    zeroWaits.decrementAndGet();
  }

  /** Refuses spawns from outside. The engine ends when its last goroutine has. */
  public void close() {
    closed = true;
    sysmon.wake();
  }

  /** Returns whether spawns from outside are refused. */
  public boolean isClosed() {
    return closed;
  }

  /** Makes each goroutine that starts from now on cancel itself. */
  public void beginCancelling() {
    cancelling = true;
  }

  boolean isCancelling() {
    return cancelling;
  }

  /** Tells the engine's threads to end. No goroutine is left. */
  public void terminate() {
    terminated = true;
  }

  /** Returns whether {@link #terminate} has been called. */
  public boolean isTerminated() {
    return terminated;
  }

  /** The counts of one P or one inbox. One thread at a time writes them. */
  static final class Shard extends Padded {
    private static final int ID_BATCH = 1024;
    private static final VarHandle SPAWNED =
        Fields.handle(MethodHandles.lookup(), "spawned", long.class);
    private static final VarHandle FINISHED =
        Fields.handle(MethodHandles.lookup(), "finished", long.class);

    private long spawned;
    private long finished;
    private long idBase;

    void countFinish() {
      FINISHED.setRelease(this, finished + 1);
    }

    long spawned() {
      return (long) SPAWNED.getVolatile(this);
    }

    long finished() {
      return (long) FINISHED.getVolatile(this);
    }
  }
}
