package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.VirtualThreads;
import java.util.concurrent.locks.LockSupport;

/**
 * Binds a goroutine to its M, by pinning it. The M runs nothing else: when the goroutine waits or
 * yields, the M hands off its P and waits too. To get a P back the goroutine queues itself, and the
 * M that dequeues it passes its own over, as in Go's startlockedm.
 */
public final class ThreadLock {
  private final M m;
  private final Stack stack;
  private long depth = 1;

  private ThreadLock(M m, Stack stack) {
    this.m = m;
    this.stack = stack;
  }

  /** Locks the calling goroutine to its thread. Calls nest. */
  public static void lock() {
    Headroom.ensure();
    Stack stack = Stack.current();
    if (stack == null) {
      throw new IllegalStateException("lockOSThread() called outside a goroutine");
    }
    if (stack.engine.isSimulated()) {
      return; // There is only one thread, and the others need it too.
    }
    if (stack.lock == null) {
      stack.lock = new ThreadLock(requireNonNull(M.current()), stack);
      VirtualThreads.pin();
    } else {
      stack.lock.depth++;
    }
  }

  /** Undoes one {@link #lock}, if there is one. */
  public static void unlock() {
    Stack stack = Stack.current();
    if (stack != null && stack.lock != null && --stack.lock.depth == 0) {
      stack.lock.release();
    }
  }

  private void release() {
    stack.lock = null;
    VirtualThreads.unpin();
  }

  /** The goroutine ends while locked. It may have changed its thread, which therefore ends too. */
  void abandon() {
    m.exitAfterGoroutine = true;
    release();
  }

  /** Yields a goroutine that cannot unmount, as if it were locked. */
  static void yieldPinned(Stack stack, Stack.Requeue where) {
    if (stack.lock != null) {
      stack.lock.yieldTo(where);
      return;
    }
    ThreadLock lock;
    try {
      lock = new ThreadLock(requireNonNull(M.current()), stack);
    } catch (OutOfMemoryError e) {
      return; // It goes on, and tries again at a later safe point.
    }
    VirtualThreads.pin(); // First, since its first call needs memory.
    stack.lock = lock;
    try {
      lock.yieldTo(where);
    } finally {
      lock.release();
    }
  }

  /** Queues the goroutine and waits on its own thread until it is dequeued. */
  void yieldTo(Stack.Requeue where) {
    G g = requireNonNull(stack.g);
    // First, so that whoever dequeues the goroutine never meets an M that still has a P.
    m.handoff.giveUpP(m);
    m.clearLoss();
    m.handoff.queueLocked(g, where == Stack.Requeue.PREEMPTED);
    boolean interrupted = false;
    while (!m.acceptNextP()) {
      interrupted |= Thread.interrupted();
      LockSupport.park(this);
    }
    m.guard.leave();
    // A safe point must not use up a permit that the goroutine's own code is counting on.
    LockSupport.unpark(stack.thread);
    if (interrupted) {
      stack.thread.interrupt();
    }
  }

  /** Gives the P of whoever dequeued the goroutine to the goroutine's own M. */
  void resume(P p) {
    m.handoff.lockedDequeued();
    m.nextP = p;
    LockSupport.unpark(stack.thread);
  }
}
