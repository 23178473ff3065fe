package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The post of the one idle M that waits for the next timer, in the network poller if anybody waits
 * for I/O. Other idle Ms wait for nothing but a P.
 *
 * <p>A timer is work that is published ahead of time, and {@link Idle}'s argument covers it: its
 * starter writes the heap and then calls {@link #watch}; an M that stops looking reads every heap
 * and does the same. The watcher itself runs nothing. When its time comes it leaves the post and
 * wakes a P, which normally goes to itself.
 */
final class Watcher {
  /** How often I/O is looked at when the next timer is too near for the poller to wait for. */
  private static final long GLANCE_NANOS = 200_000;

  private final Engine engine;

  // Written under the idle lock, read without.
  private volatile @Nullable M holder;
  private volatile long until = NEVER;
  private volatile boolean polls;

  Watcher(Engine engine) {
    this.engine = engine;
  }

  boolean is(M m) {
    return m.equals(holder);
  }

  /** If a P is idle, sees to it that an M looks for work by {@code when}, and when I/O is ready. */
  void watch(long when) {
    Idle idle = engine.idle;
    if (idle.procs() == 0) {
      return;
    }
    boolean io = engine.netpoll.hasWaiters();
    // A spinner will look at the timers again when it stops.
    if ((when >= until && (polls || !io)) || idle.spinners() != 0) {
      return;
    }
    M m;
    idle.lock.lock();
    try {
      m = holder != null ? holder : idle.unlistM();
      if (m != null) {
        until = Math.min(until, when);
        polls = polls || io;
        holder = m;
      }
    } finally {
      idle.lock.unlock();
    }
    if (m == null) {
      idle.wakeForRunnext();
    } else {
      idle.wake(m);
    }
  }

  /** Under the idle lock. Empties the post, and returns who held it. */
  @Nullable M vacate() {
    M m = holder;
    if (m != null) {
      holder = null;
      until = NEVER;
      polls = false;
    }
    return m;
  }

  /** Waits once, as the watcher. The caller loops. */
  void keepWatch(M m) {
    long deadline = until;
    long remaining = deadline - Clock.now();
    if (remaining <= 0) {
      resign(m);
    } else if (!polls) {
      LockSupport.parkNanos(this, remaining);
    } else if (engine.netpoll.block(m, deadline)) {
      resign(m);
    } else if (remaining < Netpoll.MIN_BLOCK_NANOS) {
      LockSupport.parkNanos(this, Math.min(deadline - Clock.now(), GLANCE_NANOS));
    }
  }

  /** Returns whether {@code m} should still wait until {@code deadline}. */
  boolean stillWaits(M m, long deadline) {
    return is(m) && until == deadline && !engine.shutdown.isTerminated();
  }

  private void resign(M m) {
    Idle idle = engine.idle;
    idle.lock.lock();
    try {
      if (is(m)) {
        vacate();
        idle.listM(m);
      }
    } finally {
      idle.lock.unlock();
    }
    idle.wakeP();
  }
}
