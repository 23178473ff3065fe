package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The frames and monitors of a thread, from the class of this name that JDK 25 has. */
final class ThreadSnapshot implements FrozenThread {
  private static final MethodHandle TAKE;
  private static final MethodHandle FRAMES;
  private static final MethodHandle STATE;
  private static final MethodHandle BLOCKED_ON;
  private static final MethodHandle MONITORS_AT;
  private static final MethodHandle OWNS_MONITORS;
  private static final MethodHandle BLOCKER;
  private static final Object[] BLOCKER_TYPES;

  static {
    try {
      Lookups snapshot = Lookups.in("jdk.internal.vm.ThreadSnapshot");
      TAKE = snapshot.erasedMethod("of", Thread.class);
      FRAMES = snapshot.erasedMethod("stackTrace");
      STATE = snapshot.erasedMethod("threadState");
      BLOCKED_ON = snapshot.erasedMethod("blockedOn");
      MONITORS_AT = snapshot.erasedMethod("ownedMonitorsAt", int.class);
      OWNS_MONITORS = snapshot.erasedMethod("ownsMonitors");
      Class<?> blockerType = Lookups.type("jdk.internal.vm.ThreadSnapshot$BlockerLockType");
      BLOCKER = snapshot.erasedMethod("getBlocker", blockerType);
      BLOCKER_TYPES = blockerType.getEnumConstants();
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private final Object snapshot;

  /** Looks at {@code thread}, which has started and not ended. */
  ThreadSnapshot(Thread thread) {
    snapshot = call(TAKE, thread);
  }

  /**
   * Looks at any thread, or returns null if it has ended or is a mounted virtual thread: JDK 25 can
   * crash if one mounts or unmounts during the look. This may submit a virtual thread again.
   */
  static @Nullable ThreadSnapshot tryFreeze(Thread thread) {
    ThreadSnapshot frozen;
    if (thread.isVirtual()) {
      frozen = ThreadInsight.whileUnmounted(thread, () -> new ThreadSnapshot(thread));
    } else {
      frozen = thread.isAlive() ? new ThreadSnapshot(thread) : null;
    }
    return frozen == null || frozen.snapshot == null ? null : frozen;
  }

  /** Returns whether the thread waits to enter a monitor. */
  boolean isBlocked() {
    return call(STATE, snapshot) == Thread.State.BLOCKED;
  }

  /** Returns the object whose monitor the thread waits to enter, or waits on, if any. */
  @Nullable Object awaitedMonitor() {
    for (Object type : BLOCKER_TYPES) {
      Object blocker =
          type.toString().equals("PARK_BLOCKER") ? null : call(BLOCKER, snapshot, type);
      if (blocker != null) {
        return blocker;
      }
    }
    return isInObjectWait() ? innermostMonitor() : null;
  }

  private boolean isInObjectWait() {
    StackTraceElement[] frames = frames();
    return frames.length != 0
        && frames[0].getClassName().equals(Object.class.getName())
        && frames[0].getMethodName().startsWith("wait");
  }

  /**
   * The JVM forgets the receiver of {@code wait} once it has compiled that. The receiver is one of
   * the entered monitors, and nearly always the latest. A wrong guess names a monitor that this
   * thread holds, for which no other owner can be found, so it makes no false lock cycle.
   */
  private @Nullable Object innermostMonitor() {
    List<Object> entered = enteredMonitors();
    return entered.isEmpty() ? null : entered.getFirst();
  }

  /** Returns the objects whose monitors the thread holds. Waiting on one has released it. */
  @SuppressWarnings("ReferenceEquality")
  List<Object> heldMonitors() {
    List<Object> entered = enteredMonitors();
    if (entered.isEmpty()) {
      return List.of();
    }
    Object awaited = awaitedMonitor();
    return entered.reversed().stream().filter(monitor -> monitor != awaited).toList();
  }

  /** Returns the objects that the thread's frames have synchronized on, the latest first. */
  private List<Object> enteredMonitors() {
    try {
      List<Object> entered = new ArrayList<>();
      int depths = (boolean) OWNS_MONITORS.invokeExact(snapshot) ? frames().length : 0;
      for (int depth = 0; depth < depths; depth++) {
        Stream<?> monitors = (Stream<?>) (Object) MONITORS_AT.invokeExact(snapshot, depth);
        monitors.filter(Objects::nonNull).forEach(entered::add);
      }
      return entered;
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  @Override
  public StackTraceElement[] frames() {
    return (StackTraceElement[]) call(FRAMES, snapshot);
  }

  @Override
  public @Nullable Object blockedOn() {
    return call(STATE, snapshot) == Thread.State.BLOCKED ? call(BLOCKED_ON, snapshot) : null;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean holds(Object object) {
    return heldMonitors().stream().anyMatch(monitor -> monitor == object);
  }

  private static @Nullable Object call(MethodHandle method, Object receiver, Object argument) {
    try {
      return (Object) method.invokeExact(receiver, argument);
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
