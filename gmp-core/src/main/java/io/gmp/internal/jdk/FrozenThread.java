package io.gmp.internal.jdk;

import org.jspecify.annotations.Nullable;

/**
 * The frames and monitors of a virtual thread that is unmounted and stays so. Unlike {@link
 * Thread#getStackTrace}, looking does not make the JDK submit the thread to its scheduler again.
 */
public interface FrozenThread {
  /** Looks at {@code thread}, which has started and not ended. */
  static FrozenThread of(Thread thread) {
    return JdkFeatures.showsMonitors() ? new ThreadSnapshot(thread) : new FramesOnly(thread);
  }

  /** Returns the frames, innermost first. */
  StackTraceElement[] frames();

  /** Returns the object whose monitor the thread waits to enter, if any. */
  @Nullable Object blockedOn();

  /** Returns whether the thread has entered the monitor of {@code object}. */
  boolean holds(Object object);
}
