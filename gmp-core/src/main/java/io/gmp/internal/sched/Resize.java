package io.gmp.internal.sched;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.VirtualThreads;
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
  private final ReentrantLock lock = new ReentrantLock();

  /** Every P ever made, by id. A retired one keeps its counts, and is revived before a new one. */
  private volatile P[] all = new P[0];

  private volatile boolean followsCpus;
  private long followedAt;

  Resize(Engine engine) {
    this.engine = engine;
  }

  void initialize() {
    followsCpus = engine.config.maxProcs() == Config.FOLLOW_CPUS;
    followedAt = Clock.now();
    grow(followsCpus ? cpus() : engine.config.maxProcs());
  }

  P[] all() {
    return all;
  }

  private static int cpus() {
    return Math.min(Runtime.getRuntime().availableProcessors(), Config.MAX_PROCS);
  }

  /** Sets the number of Ps, or follows the CPUs for {@link Config#FOLLOW_CPUS}; returns the old. */
  public int set(int count) {
    Headroom.ensure();
    if (engine.isSimulated()) {
      return 1;
    }
    int before;
    lock.lock();
    try {
      followsCpus = count == Config.FOLLOW_CPUS;
      before = apply(followsCpus ? cpus() : count);
    } finally {
      lock.unlock();
    }
    Preemption.poll(); // The caller's own P may be gone.
    return before;
  }

  /** Sysmon only. */
  void followCpus(long now) {
    if (followsCpus && now - followedAt >= FOLLOW_EVERY_NANOS && lock.tryLock()) {
      try {
        followedAt = now;
        if (followsCpus) {
          apply(cpus());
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
    int before = engine.procs.length;
    if (count != before && !engine.shutdown.isTerminated()) {
      if (count > before) {
        grow(count);
      } else {
        shrink(count);
      }
      engine.idle.recheck();
    }
    return before;
  }

  private void grow(int count) {
    int before = engine.procs.length;
    P[] more = Arrays.copyOf(all, Math.max(count, all.length));
    for (int id = all.length; id < count; id++) {
      more[id] = new P(id, engine);
    }
    engine.idle.ensureCapacity(count);
    all = more;
    engine.procs = Arrays.copyOf(more, count);
    for (int id = count - 1; id >= before; id--) {
      P p = more[id];
      p.retiring = false;
      p.retired = false;
      p.timers.reopen();
      engine.idle.putP(p);
    }
  }

  private void shrink(int count) {
    P[] before = engine.procs;
    P[] after = Arrays.copyOf(before, count);
    for (int id = count; id < before.length; id++) {
      before[id].retiring = true;
    }
    for (int id = count; id < before.length; id++) {
      if (seize(before[id])) {
        drain(before[id], after[0]);
      }
    }
    engine.procs = after;
    engine.idle.wakeIdleMs(); // Some are now spare, and must start counting down.
  }

  /** Returns true once the caller owns {@code p}, or false if the engine ends first. */
  private boolean seize(P p) {
    while (!p.retired && engine.idle.takeP(p, false) == null) {
      M holder = p.m;
      if (holder != null && p.retakeFrom(holder)) {
        break;
      }
      if (engine.shutdown.isTerminated()) {
        return false;
      }

      VirtualThreads.yieldOsThread();
    }
    return true;
  }

  private void drain(P p, P heir) {
    p.queue.spillAll();
    engine.idle.adoptStacksOf(p);
    p.timers.close();
    p.timers.moveAllTo(heir.timers);
  }
}
