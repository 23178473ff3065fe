package io.gmp.internal.concurrent;

import io.gmp.internal.jdk.VirtualThreads;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The runtime's one lock. It spins, then yields the OS thread, and never unmounts its caller, so an
 * M can take it without waiting for a goroutine that needs an M. It is not reentrant.
 *
 * <p>While holding it: no park, no unpark, no safe point and no user code. Unlocking is a release,
 * not a fence.
 */
public class SpinLock {
  private static final int SPINS_BEFORE_YIELD = 64;
  private static final VarHandle HELD = Fields.handle(MethodHandles.lookup(), "held", int.class);

  private volatile int held;

  /** Creates a free lock. */
  public SpinLock() {}

  /** Takes the lock. */
  public final void lock() {
    if (!HELD.compareAndSet(this, 0, 1)) {
      lockContended();
    }
  }

  /** Takes the lock if it is free. */
  public final boolean tryLock() {
    return HELD.compareAndSet(this, 0, 1);
  }

  private void lockContended() {
    int spins = 0;
    while (held != 0 || !HELD.compareAndSet(this, 0, 1)) {
      if (spins < SPINS_BEFORE_YIELD) {
        spins++;
        Thread.onSpinWait();
      } else {
        VirtualThreads.yieldOsThread();
      }
    }
  }

  /** Releases the lock. */
  public final void unlock() {
    HELD.setRelease(this, 0);
  }

  /** Returns whether anybody holds the lock, for assertions. */
  public final boolean isHeld() {
    return held != 0;
  }
}
