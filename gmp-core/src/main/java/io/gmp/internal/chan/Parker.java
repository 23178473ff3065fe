package io.gmp.internal.chan;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Park;
import io.gmp.internal.sched.WaitReason;
import java.util.concurrent.locks.LockSupport;

/** One wait of one thread. */
final class Parker {
  private final Thread thread = Thread.currentThread();
  private volatile boolean woken;

  static Parker current() {
    return new Parker();
  }

  void wake() {
    woken = true;
    LockSupport.unpark(thread);
  }

  boolean awaitWake(WaitReason reason, long deadline) {
    while (!woken) {
      if (thread.isInterrupted() || (deadline != NEVER && Clock.now() >= deadline)) {
        return false;
      }
      Park.park(reason, deadline);
    }
    return true;
  }

  void awaitUninterruptibly(WaitReason reason) {
    boolean interrupted = false;
    while (!awaitWake(reason, NEVER)) {
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      thread.interrupt();
    }
  }
}
