package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * The object that a thread was seen to wait for, in the JDK.
 *
 * @param target a park's blocker, or the object of a monitor
 */
public record LockWait(Kind kind, Object target) {
  /** How the thread waits. */
  public enum Kind {
    PARK,
    TIMED_PARK,
    MONITOR_ENTER,
    OBJECT_WAIT
  }

  private static final String CONCURRENT = "java.util.concurrent.";
  private static final MethodHandle OWNER;

  static {
    try {
      OWNER =
          Lookups.in(AbstractOwnableSynchronizer.class.getName())
              .erasedMethod("getExclusiveOwnerThread");
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  /** Returns what {@code thread} waits for, or null if nothing or if that cannot be seen. */
  public static @Nullable LockWait of(Thread thread) {
    Object blocker = LockSupport.getBlocker(thread);
    Thread.State state = ThreadInsight.stateOf(thread);
    if (state == Thread.State.RUNNABLE) {
      return null;
    }
    if (blocker != null) {
      Kind kind = state == Thread.State.WAITING ? Kind.PARK : Kind.TIMED_PARK;
      return state == Thread.State.BLOCKED ? null : new LockWait(kind, blocker);
    }
    ThreadSnapshot frozen = ThreadInsight.isParked(thread) ? null : snapshotOf(thread);
    Object monitor = frozen == null ? null : frozen.awaitedMonitor();
    if (frozen == null || monitor == null) {
      return null;
    }
    return new LockWait(frozen.isBlocked() ? Kind.MONITOR_ENTER : Kind.OBJECT_WAIT, monitor);
  }

  /** Returns the objects whose monitors {@code thread} holds; none if that cannot be seen. */
  public static List<Object> monitorsOf(Thread thread) {
    ThreadSnapshot frozen = snapshotOf(thread);
    return frozen == null ? List.of() : frozen.heldMonitors();
  }

  private static @Nullable ThreadSnapshot snapshotOf(Thread thread) {
    return JdkFeatures.showsMonitors() ? ThreadSnapshot.tryFreeze(thread) : null;
  }

  /** Returns the name by which users know the target's class. */
  public String type() {
    if (target instanceof Class<?> type) {
      return type.getName() + ".class";
    }
    return kind == Kind.PARK || kind == Kind.TIMED_PARK
        ? typeOfBlocker(target)
        : target.getClass().getName();
  }

  /** Returns {@code ReentrantLock} for a {@code ReentrantLock$FairSync}, and so on. */
  public static String typeOfBlocker(Object blocker) {
    String name = blocker.getClass().getName();
    if (!name.startsWith(CONCURRENT)) {
      return name;
    }
    if (name.endsWith("$ConditionObject")) {
      return "Condition";
    }
    int nested = name.indexOf('$');
    return name.substring(name.lastIndexOf('.') + 1, nested < 0 ? name.length() : nested);
  }

  /** Returns who holds the target now, if it is a lock that records that. A monitor does not. */
  public @Nullable Thread recordedOwner() {
    if (kind == Kind.MONITOR_ENTER
        || kind == Kind.OBJECT_WAIT
        || !(target instanceof AbstractOwnableSynchronizer)) {
      return null;
    }
    try {
      return (Thread) (Object) OWNER.invokeExact(target);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Returns whether, short of an interrupt, only the target's owner can end this wait. */
  public boolean dependsOnOwner() {
    if (kind != Kind.PARK) {
      return kind == Kind.MONITOR_ENTER;
    }
    // Anybody may be allowed to release a synchronizer of another class.
    Class<?> host = target.getClass().getNestHost();
    return target instanceof AbstractOwnableSynchronizer
        && (host == ReentrantLock.class || host == ReentrantReadWriteLock.class);
  }
}
