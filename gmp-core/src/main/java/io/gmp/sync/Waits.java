package io.gmp.sync;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.wait.WaitList;
import io.gmp.internal.wait.WaitReason;
import io.gmp.internal.wait.Waiter;
import java.util.concurrent.TimeUnit;

/**
 * Lets one slow path serve the plain, interruptible and timed forms of a call. That path takes a
 * {@link Clock} deadline or {@link #UNINTERRUPTIBLY}, and returns false if it gave up, with the
 * interrupt flag still set if that was why. The public method then applies {@link #orThrow}.
 */
final class Waits {
  /** In place of a deadline: wait whatever happens. */
  static final long UNINTERRUPTIBLY = -1;

  private Waits() {}

  static long deadline(long time, TimeUnit unit) {
    return Clock.after(unit.toNanos(time));
  }

  /** Begins an interruptible call: reaches a safe point, and throws if the flag is already set. */
  static void begin() throws InterruptedException {
    Headroom.ensure();
    SafePoint.poll();
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /** Returns true if the listed waiter was chosen, and false if it left the list instead. */
  static boolean await(Waiter waiter, WaitList list, WaitReason reason, long deadline) {
    if (deadline == UNINTERRUPTIBLY) {
      waiter.awaitUninterruptibly(reason);
      return true;
    }
    try {
      return waiter.await(list, reason, deadline);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Returns a slow path's result, unless it gave up because of an interrupt. */
  static boolean orThrow(boolean succeeded) throws InterruptedException {
    if (!succeeded && Thread.interrupted()) {
      throw new InterruptedException();
    }
    return succeeded;
  }
}
