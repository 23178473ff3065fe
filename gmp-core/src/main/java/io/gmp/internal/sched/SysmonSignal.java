package io.gmp.internal.sched;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** How the kernel reaches sysmon, which lies above it: it wakes it, and reports Ms without a P. */
public final class SysmonSignal {
  /** Ms that run a goroutine without a P, and that sysmon does not know of yet. */
  private final Queue<M> newlyWithoutP = new ConcurrentLinkedQueue<>();

  private volatile @Nullable Thread thread;
  private volatile boolean asleep;

  SysmonSignal() {}

  /** Names the thread to wake, before it starts. */
  public void attach(Thread sysmon) {
    thread = sysmon;
  }

  /** Returns whether the caller is sysmon. */
  boolean isCaller() {
    return Thread.currentThread().equals(thread);
  }

  /** Ends sysmon's present or next wait. */
  public void wake() {
    LockSupport.unpark(thread);
  }

  /** Sysmon only. It sets this and then reads the idle count; a taker of a P does the reverse. */
  public void setAsleep(boolean value) {
    asleep = value;
  }

  /** Call after writing the idle count. */
  void wakeIfAsleep() {
    if (asleep) {
      asleep = false;
      wake();
    }
  }

  /** Called on an M that has no P and is pinned. Sysmon will ask it to yield until it can. */
  void retryPreempt(M m) {
    m.changeLoss(null, M.Loss.PINNED);
    watch(m);
  }

  /** Has sysmon keep looking at an M that runs a goroutine without a P. */
  void watch(M m) {
    try {
      newlyWithoutP.add(m);
    } catch (OutOfMemoryError e) {
      // The M goes unwatched until its goroutine yields. The caller may be holding a P.
    }
  }

  /** Sysmon only. Returns the next M that {@link #watch} reported, if any. */
  public @Nullable M pollNewlyWithoutP() {
    return newlyWithoutP.poll();
  }
}
