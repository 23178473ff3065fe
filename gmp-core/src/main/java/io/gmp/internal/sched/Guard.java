package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.Padded;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * An M's proof that it still owns its P.
 *
 * <p>Java code does not announce that it blocks, so a P can be taken from an M that is still
 * running and will come back. The guard's word names the M's P and says whether the M is inside the
 * runtime; without a P, it says why. The M enters, and a retaker takes, by a CAS from the same
 * "outside" value, so exactly one wins. The M leaves with a release store, which hands its writes
 * to the P to a later retaker.
 *
 * <p>The guard is never held across an unmount or user code.
 */
final class Guard extends Padded {
  /** What {@link #enter} returns to an M that has no P. */
  static final int LOST = 0;

  private static final int INSIDE = 1;
  private static final M.Loss[] LOSSES = M.Loss.values();
  private static final VarHandle WORD = Fields.handle(MethodHandles.lookup(), "word", int.class);

  private volatile int word = LOST;

  /** The words of an M without a P are even, and not positive. */
  @SuppressWarnings("EnumOrdinal")
  private static int lost(M.@Nullable Loss why) {
    return why == null ? LOST : -2 * (why.ordinal() + 1);
  }

  private static int outside(int procId) {
    return (procId + 1) << 1;
  }

  /** Enters the runtime, reentrantly. Returns {@link #LOST}, or a token for {@link #exit}. */
  int enter() {
    int before = word;
    if (before <= LOST || isNested(before)) {
      return Math.max(before, LOST);
    }
    return WORD.compareAndSet(this, before, before | INSIDE) ? before : LOST;
  }

  /** Undoes a successful {@link #enter}. */
  void exit(int token) {
    WORD.setRelease(this, token);
  }

  /** Returns whether the M was already inside the runtime when it got this token. */
  static boolean isNested(int token) {
    return (token & INSIDE) != 0;
  }

  /** Leaves the runtime, however it was entered. Does nothing if the guard is lost. */
  void leave() {
    int before = word;
    if (isNested(before)) {
      WORD.setRelease(this, before & ~INSIDE);
    }
  }

  /** Records that the M has just acquired a P, inside the runtime. */
  void acquire(int procId) {
    word = outside(procId) | INSIDE;
  }

  /** Records that the M, inside the runtime, gives up its P. */
  void release() {
    word = LOST;
  }

  /**
   * Any thread. Takes that P from the M, unless the M is inside the runtime or does not have it.
   */
  boolean retake(int procId, M.@Nullable Loss why) {
    return WORD.compareAndSet(this, outside(procId), lost(why));
  }

  /** Returns why the M has no P; null if it has one, or if sysmon need not watch it. */
  M.@Nullable Loss loss() {
    int current = word;
    return current < LOST ? LOSSES[-current / 2 - 1] : null;
  }

  /** Any thread. Changes that reason, unless the M has a P or another reason by now. */
  boolean changeLoss(M.@Nullable Loss from, M.@Nullable Loss to) {
    return WORD.compareAndSet(this, lost(from), lost(to));
  }

  /** For the M, when it no longer runs a goroutine without a P. */
  void clearLoss() {
    if (word < LOST) {
      word = LOST;
    }
  }

  boolean isInside() {
    return isNested(word);
  }

  boolean isLost() {
    return word <= LOST;
  }
}
