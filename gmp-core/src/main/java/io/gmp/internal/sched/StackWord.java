package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Says who must run a stack next, so that it is queued once however the JDK calls {@code execute}:
 * twice for one wake-up, or while the stack is still unmounting.
 *
 * <pre>
 * CACHED --lend--> SCHEDULED --tryPark--> PARKED --wake--> SCHEDULED
 *                  SCHEDULED --wake--> NOTIFIED --tryPark fails--> SCHEDULED
 * </pre>
 *
 * <p>SCHEDULED covers both queued and running, which saves a fence at each switch. The price is
 * that a duplicate wake-up of a queued stack causes one empty run later. In return, every wake-up
 * is followed by a run that begins after it.
 */
class StackWord {
  private static final int CACHED = 0;
  private static final int SCHEDULED = 1;
  private static final int NOTIFIED = 2;
  private static final int PARKED = 3;
  private static final VarHandle WORD = Fields.handle(MethodHandles.lookup(), "word", int.class);

  private volatile int word = CACHED;

  /** Any thread. Records a wake-up; true obliges the caller to queue the stack. */
  final boolean wake() {
    while (true) {
      int before = word;
      if (before == CACHED || before == NOTIFIED) {
        return false;
      }
      if (WORD.compareAndSet(this, before, before == PARKED ? SCHEDULED : NOTIFIED)) {
        return before == PARKED;
      }
    }
  }

  /** The M, after a run. False means that a wake-up came, and obliges it to queue the stack. */
  final boolean tryPark() {
    if (WORD.compareAndSet(this, SCHEDULED, PARKED)) {
      return true;
    }
    word = SCHEDULED;
    return false;
  }

  /** The M, after a run that left the stack without a goroutine. Wake-ups now mean nothing. */
  final void cache() {
    WORD.setRelease(this, CACHED);
  }

  /** Takes a cached stack into use. */
  final void lend() {
    word = SCHEDULED;
  }

  final boolean isCached() {
    return word == CACHED;
  }

  final boolean isParked() {
    return word == PARKED;
  }
}
