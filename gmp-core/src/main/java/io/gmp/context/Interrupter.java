package io.gmp.context;

import static java.util.Objects.requireNonNull;

import io.gmp.Call;
import io.gmp.internal.cancel.Listener;
import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.sched.G;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import org.jspecify.annotations.Nullable;

/**
 * Interrupts one thread during one {@link Context#call}. On its way out the caller either detaches,
 * and no interrupt will come, or waits until the canceller has delivered it, and then takes it
 * back.
 */
final class Interrupter extends Listener {
  /** Set while the thread is inside a call. */
  private static final ThreadLocal<@Nullable Flag> FLAG = new ThreadLocal<>();

  private final Cancellable scope;
  private final Flag flag;
  private final boolean outermost;
  private final Gate delivered = new Gate();

  Interrupter(Cancellable scope) {
    super(scope);
    this.scope = scope;
    Flag enclosing = FLAG.get();
    outermost = enclosing == null;
    flag = enclosing == null ? new Flag() : enclosing;
  }

  <T extends @Nullable Object, X extends Exception> T guard(Call<T, X> call)
      throws X, InterruptedException {
    FLAG.set(flag);
    boolean finished = false;
    try {
      attach();
      return call.call();
    } catch (Exception e) {
      finished = true;
      if (finish()) {
        throw requireNonNull(scope.err());
      }
      throw e;
    } finally {
      if (!finished) {
        finish();
      }
    }
  }

  @Override
  protected void cancelled() {
    try {
      flag.raise();
    } finally {
      delivered.open();
    }
  }

  /** Returns whether the context interrupted the call. */
  private boolean finish() {
    if (outermost) {
      FLAG.remove();
    }
    if (detach()) {
      return false;
    }
    delivered.awaitUninterruptibly(WaitReason.SEMACQUIRE);
    flag.lower();
    return true;
  }

  /** A thread's one interrupt flag, and who is known to want it set. Nested calls share this. */
  private static final class Flag extends SpinLock {
    private final Thread thread = Thread.currentThread();

    /** Under the lock. */
    private int raisedByCalls;

    /** Written under the lock, by the raise that makes {@link #raisedByCalls} one. */
    private boolean raisedByOthers;

    void raise() {
      lock();
      if (raisedByCalls == 0) {
        raisedByOthers = thread.isInterrupted();
      }
      raisedByCalls++;
      unlock();
      thread.interrupt();
    }

    /** Clears first and looks second, the mirror of {@link #raise} and of a goroutine's cancel. */
    void lower() {
      if (raisedByOthers) {
        thread.interrupt(); // Before the count falls, so that the next raise finds it.
      } else {
        Thread.interrupted();
      }
      lock();
      raisedByCalls--;
      boolean stillWanted = raisedByCalls > 0;
      unlock();
      G goroutine = G.current();
      if (stillWanted || (goroutine != null && goroutine.wasCancelled())) {
        thread.interrupt();
      }
    }
  }
}
