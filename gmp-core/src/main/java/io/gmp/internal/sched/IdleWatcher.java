package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.jdk.VirtualThreads;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The one idle M that waits for the next timer, in the network poller if anybody waits for I/O.
 * Other idle Ms wait only for a P. {@link Idle} chooses the watcher, under its lock. The watcher
 * runs no goroutine and fires no timer: when work is due, it wakes a P.
 */
final class IdleWatcher {
  /** How often I/O is polled when the next timer is too near for the poller to wait for. */
  private static final long POLL_INTERVAL_NANOS = 200_000;

  private final Netpoll netpoll;
  private final Lanes lanes;
  private final GoroutineCount goroutines;

  // Written under Idle's lock, read without.
  private volatile @Nullable M holder;
  private volatile long until = NEVER;
  private volatile boolean polls;

  IdleWatcher(Netpoll netpoll, Lanes lanes, GoroutineCount goroutines) {
    this.netpoll = netpoll;
    this.lanes = lanes;
    this.goroutines = goroutines;
  }

  @Nullable M holder() {
    return holder;
  }

  /** Returns whether the present wait ends by {@code when}, and includes I/O if that is needed. */
  boolean covers(long when, boolean io) {
    return when >= until && (polls || !io);
  }

  /** Returns whether an idle M has been told to wait for I/O. */
  boolean watchesIo() {
    return polls;
  }

  /** Makes {@code m} the watcher, and extends the wait to cover {@code when} and {@code io}. */
  void assign(M m, long when, boolean io) {
    until = Math.min(until, when);
    polls = polls || io;
    holder = m;
  }

  /** Leaves no watcher, and returns the M that was one. */
  @Nullable M vacate() {
    M m = holder;
    if (m != null) {
      holder = null;
      until = NEVER;
      polls = false;
    }
    return m;
  }

  /** Waits once, perhaps for less than it should. Returns whether a timer or I/O is ready. */
  boolean await(M m) {
    long deadline = until;
    long remaining = deadline - Clock.now();
    if (remaining <= 0) {
      return true;
    }
    if (!polls) {
      LockSupport.parkNanos(this, remaining);
    } else if (awaitIo(m, deadline)) {
      return true;
    } else if (remaining < Netpoll.MIN_BLOCK_NANOS) {
      LockSupport.parkNanos(this, Math.min(deadline - Clock.now(), POLL_INTERVAL_NANOS));
    }
    return false;
  }

  /** Waits in the poller, and returns whether that put goroutines in the global queue. */
  boolean awaitIo(M m, long deadline) {
    if (!netpoll.beginBlock(m)) {
      VirtualThreads
          .yieldOsThread(); // Somebody is in a quick poll, or the last watcher is leaving.
      return false;
    }
    GList ready = netpoll.block(m, stillWaits(m, deadline) ? deadline : 0);
    if (ready.size() == 0) {
      return false;
    }
    m.wokenByIo = true;
    lanes.addPolled(ready);
    return true;
  }

  /** Returns whether {@code m} should still wait until {@code deadline}. */
  boolean stillWaits(M m, long deadline) {
    return m.equals(holder) && until == deadline && !goroutines.isTerminated();
  }
}
