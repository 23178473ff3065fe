package io.gmp.internal.sched;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * A parked stack that the runtime holds only weakly, so that the collector can say whether anybody
 * else could ever wake it.
 *
 * <p>A stack that runs meanwhile may end, or move on to another wait, and its collection would then
 * prove nothing about the wait that was recorded. So running makes it strongly held again:
 *
 * <pre>
 * the leak check ({@link #accuse})        the M that runs the stack next
 * 1. write Stack.suspect             1. somebody's wake-up moves the stack's word
 * 2. read the word: still parked?    2. read Stack.suspect, and {@link #acquit}
 * </pre>
 */
final class Suspect extends WeakReference<Stack> {
  private volatile @Nullable Stack acquitted;

  private Suspect(Stack stack) {
    super(stack);
  }

  /** Returns a suspect that the stack's next run will acquit, or null if it is not parked. */
  static @Nullable Suspect accuse(Stack stack) {
    Suspect suspect = new Suspect(stack);
    stack.suspect = suspect;
    if (stack.isParked()) {
      return suspect;
    }
    stack.suspect = null;
    return null;
  }

  void acquit(Stack stack) {
    acquitted = stack;
  }

  /** Returns the stack, unless the collector has found it unreachable. */
  @Nullable Stack survivor() {
    Stack stack = get();
    return stack != null ? stack : acquitted;
  }
}
