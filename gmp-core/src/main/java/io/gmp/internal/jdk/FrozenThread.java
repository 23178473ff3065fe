package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The frames and monitors of a virtual thread that is unmounted and stays so. Unlike {@link
 * Thread#getStackTrace}, looking does not make the JDK submit the thread to its scheduler again.
 */
public final class FrozenThread {
  private static final MethodHandle TAKE;
  private static final MethodHandle FRAMES;
  private static final MethodHandle STATE;
  private static final MethodHandle BLOCKED_ON;
  private static final MethodHandle MONITORS_AT;

  static {
    try {
      Lookups snapshot = Lookups.in("jdk.internal.vm.ThreadSnapshot");
      TAKE = snapshot.erasedMethod("of", Thread.class);
      FRAMES = snapshot.erasedMethod("stackTrace");
      STATE = snapshot.erasedMethod("threadState");
      BLOCKED_ON = snapshot.erasedMethod("blockedOn");
      MONITORS_AT = snapshot.erasedMethod("ownedMonitorsAt", int.class);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private final Object snapshot;

  /** Looks at {@code thread}, which has started and not ended. */
  public FrozenThread(Thread thread) {
    snapshot = call(TAKE, thread);
  }

  /** Returns the frames, innermost first. */
  public StackTraceElement[] frames() {
    return (StackTraceElement[]) call(FRAMES, snapshot);
  }

  /** Returns the object whose monitor the thread waits to enter, if any. */
  public @Nullable Object blockedOn() {
    return call(STATE, snapshot) == Thread.State.BLOCKED ? call(BLOCKED_ON, snapshot) : null;
  }

  /** Returns whether the thread has entered the monitor of {@code object}. */
  @SuppressWarnings("ReferenceEquality")
  public boolean holds(Object object) {
    try {
      for (int depth = frames().length - 1; depth >= 0; depth--) {
        Stream<?> monitors = (Stream<?>) (Object) MONITORS_AT.invokeExact(snapshot, depth);
        if (monitors.anyMatch(monitor -> monitor == object)) {
          return true;
        }
      }
      return false;
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  private static Object call(MethodHandle method, Object argument) {
    try {
      return (Object) method.invokeExact(argument);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }
}
