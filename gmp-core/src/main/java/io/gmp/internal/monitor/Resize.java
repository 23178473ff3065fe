package io.gmp.internal.monitor;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.GoroutineCount;
import io.gmp.internal.sched.Idle;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.P;
import io.gmp.internal.sched.Procs;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.SysmonSignal;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Changes the number of Ps without stopping the world, which a goroutine with no safe point would
 * never let it do. A surplus P is taken from the idle list or through its M's guard, or is left for
 * the resize by whoever releases it. Its goroutines then go to the global queue and its timers to P
 * 0, which never retires.
 */
public final class Resize {
  private static final long FOLLOW_EVERY_NANOS = 1_000_000_000;

  private final Engine engine;
  private final Procs procs;
  private final Idle idle;
  private final SysmonSignal sysmon;
  private final GoroutineCount goroutines;
  private final ReentrantLock lock = new ReentrantLock();

  private volatile boolean followsCpus;
  private long followedAt;

  /** Creates the one resizer of {@code engine}. */
  public Resize(Engine engine) {
    this.engine = engine;
    procs = engine.procs();
    idle = engine.idle();
    sysmon = engine.sysmon();
    goroutines = engine.goroutines();
    followsCpus = engine.config().maxProcs() == Config.FOLLOW_CPUS;
    followedAt = Clock.now();
  }

  /** Sets the number of Ps, or follows the CPUs for {@link Config#FOLLOW_CPUS}; returns the old. */
  public int set(int count) {
    Headroom.ensure();

    int before;
    lock.lock();
    try {
      followsCpus = count == Config.FOLLOW_CPUS;
      before = apply(followsCpus ? Config.cpus() : count);
    } finally {
      lock.unlock();
    }
    SafePoint.poll(); // The caller's own P may be gone.
    return before;
  }

  /** Sysmon only. */
  void followCpus(long now) {
    if (followsCpus && now - followedAt >= FOLLOW_EVERY_NANOS && lock.tryLock()) {
      try {
        followedAt = now;
        if (followsCpus) {
          apply(Config.cpus());
        }
      } finally {
        lock.unlock();
      }
    }
  }

  /** Waits for a resize in progress, and makes later ones do nothing. Termination has begun. */
  @SuppressWarnings("LockNotBeforeTry")
  void awaitLast() {
    lock.lock();
    lock.unlock();
  }

  private int apply(int count) {
    int before = procs.count();
    if (count != before && !goroutines.isTerminated()) {
      if (count > before) {
        engine.growTo(count);
      } else {
        shrink(count);
      }
      idle.recheck();
      sysmon.wake(); // A retired P may have left stacks to end.
    }
    return before;
  }

  private void shrink(int count) {
    P[] before = procs.inUse();
    P[] after = Arrays.copyOf(before, count);
    for (int id = count; id < before.length; id++) {
      before[id].beginRetiring();
    }
    for (int id = count; id < before.length; id++) {
      if (seize(before[id])) {
        before[id].drain(after[0]);
      }
    }
    procs.shrinkTo(after);
    idle.wakeIdleMs(); // Some are now spare, and must start their keep-alive time.
  }

  /** Returns true once the caller owns {@code p}, or false if the engine ends first. */
  private boolean seize(P p) {
    while (!p.isRetired() && idle.takeP(p, false) == null) {
      M holder = p.holder();
      if (holder != null && p.retakeFrom(holder)) {
        break;
      }
      if (goroutines.isTerminated()) {
        return false;
      }

      VirtualThreads.yieldOsThread();
    }
    return true;
  }
}
