package io.gmp.context;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.InterruptHook;
import io.gmp.internal.sched.G;
import org.jspecify.annotations.Nullable;

/**
 * A thread's interrupt flag during one {@link Context#call}, or several nested ones. A call must
 * take back its context's interrupt and nobody else's, but the thread has only one flag. So this
 * counts the <em>outside</em> interrupts, those that no context of these calls sent, and a call
 * leaves the flag set if the count rose while it ran.
 */
final class InterruptFlag extends SpinLock {
  private static final ThreadLocal<@Nullable InterruptFlag> CURRENT = new ThreadLocal<>();

  private final Thread thread = Thread.currentThread();
  private final InterruptHook hook = new InterruptHook(this::interrupted);

  /** Written by the thread itself. */
  private volatile @Nullable Claim innermost;

  // Under the lock.
  private int raisedByCalls;
  private long outsideInterrupts;

  private InterruptFlag() {}

  /** Begins a call on the current thread. The caller must {@link Claim#close} the result. */
  static Claim claim() {
    InterruptFlag enclosing = CURRENT.get();
    InterruptFlag flag = enclosing == null ? new InterruptFlag() : enclosing;
    Claim claim = flag.new Claim();
    if (enclosing == null) {
      CURRENT.set(flag);
      flag.hook.install();
    }
    claim.open();
    return claim;
  }

  /** Runs on each other thread that interrupts this one. */
  private void interrupted() {
    for (Claim claim = innermost; claim != null; claim = claim.enclosing) {
      if (Thread.currentThread().equals(claim.raiser)) {
        return;
      }
    }
    lock();
    outsideInterrupts++;
    unlock();
  }

  /** Under the lock. Counts an interrupt that the hook missed, such as the thread's own. */
  private void countPendingInterrupt() {
    if (raisedByCalls == 0 && thread.isInterrupted()) {
      outsideInterrupts++;
    }
  }

  /** One call's use of the flag. */
  final class Claim {
    private final @Nullable Claim enclosing = innermost;
    private long outsideInterruptsBefore;

    /** The thread that is delivering the context's interrupt right now. */
    private volatile @Nullable Thread raiser;

    private void open() {
      innermost = this;
      lock();
      outsideInterruptsBefore = outsideInterrupts;
      countPendingInterrupt();
      unlock();
    }

    /** Any thread, once. Interrupts the call on behalf of its context. */
    void raise() {
      lock();
      countPendingInterrupt();
      raisedByCalls++;
      unlock();
      raiser = Thread.currentThread();
      try {
        thread.interrupt();
      } finally {
        raiser = null;
      }
    }

    /**
     * Undoes {@link #raise}, which has returned. It clears the flag first and then looks for other
     * reasons to set it. Every interrupter does the opposite, so none is missed.
     *
     * @param thrown what the call threw, if anything
     */
    void lower(@Nullable Exception thrown) {
      boolean wasSet = Thread.interrupted();
      lock();
      raisedByCalls--;
      boolean wanted = raisedByCalls > 0 || outsideInterrupts != outsideInterruptsBefore;
      unlock();
      // Without the hook, the only sign of a second interrupt is a flag that is set although an
      // InterruptedException has consumed one.
      wanted |= wasSet && thrown instanceof InterruptedException && !hook.isInstalled();
      G goroutine = G.current();
      if (wanted || (goroutine != null && goroutine.wasCancelled())) {
        thread.interrupt();
      }
    }

    void close() {
      innermost = enclosing;
      if (enclosing == null) {
        hook.remove();
        CURRENT.remove();
      }
    }
  }
}
