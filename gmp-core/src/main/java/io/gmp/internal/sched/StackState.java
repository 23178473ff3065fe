package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Says who must run a stack next, so that it is queued once however the JDK calls {@code execute}:
 * twice for one wake-up, or while the stack is still unmounting.
 *
 * <pre>
 * CACHED --schedule--> SCHEDULED --tryPark--> PARKED --wake--> SCHEDULED
 *                      SCHEDULED --wake--> NOTIFIED --tryPark fails--> SCHEDULED
 * </pre>
 *
 * <p>SCHEDULED covers both queued and running, which saves a fence at each switch. The price is
 * that a duplicate wake-up of a queued stack causes one empty run later. In return, every wake-up
 * is followed by a run that begins after it.
 */
public class StackState {
  private static final int CACHED = 0;
  private static final int SCHEDULED = 1;
  private static final int NOTIFIED = 2;
  private static final int PARKED = 3;
  private static final VarHandle WORD = Fields.handle(MethodHandles.lookup(), "word", int.class);

  /** Starts as CACHED. An initialiser would cost a fence for each new stack. */
  private volatile int word;

  StackState() {}

  /** Links the atomic operation of {@link #wake}, which a wake-up may have no memory for. */
  public static void preload() {
    StackState scratch = new StackState();
    scratch.schedule();
    scratch.wake();
  }

  /** Any thread. Records a wake-up. If it returns true, the caller must queue the stack. */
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

  /** Called by the M after a run. Returns false if a wake-up came; the M must then queue it. */
  final boolean tryPark() {
    if (WORD.compareAndSet(this, SCHEDULED, PARKED)) {
      return true;
    }
    word = SCHEDULED;
    return false;
  }

  /** Called by the M when the stack has no goroutine. Later wake-ups are ignored. */
  final void cache() {
    WORD.setRelease(this, CACHED);
  }

  /** Takes a cached stack into use. */
  final void schedule() {
    word = SCHEDULED;
  }

  final boolean isCached() {
    return word == CACHED;
  }

  /** Returns whether the stack is unmounted, and nobody has woken it. */
  public final boolean isParked() {
    return word == PARKED;
  }
}
