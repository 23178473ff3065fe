package io.gmp.internal.jdk;

import static io.gmp.internal.jdk.ThreadStates.BLOCKED;
import static io.gmp.internal.jdk.ThreadStates.PARKED;
import static io.gmp.internal.jdk.ThreadStates.PINNED;
import static io.gmp.internal.jdk.ThreadStates.RUNNING;
import static io.gmp.internal.jdk.ThreadStates.STATE;
import static io.gmp.internal.jdk.ThreadStates.SUSPENDED;
import static io.gmp.internal.jdk.ThreadStates.TIMED_PARKED;
import static io.gmp.internal.jdk.ThreadStates.TIMED_PINNED;
import static io.gmp.internal.jdk.ThreadStates.TIMED_WAIT;
import static io.gmp.internal.jdk.ThreadStates.UNBLOCKED;
import static io.gmp.internal.jdk.ThreadStates.UNPARKED;
import static io.gmp.internal.jdk.ThreadStates.WAIT;
import static io.gmp.internal.jdk.ThreadStates.YIELDED;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What diagnostics need from virtual threads. Programs that use none never look it up. */
public final class ThreadInsight {
  /** What {@link #waitOf} calls a park. */
  public static final String PARK = "LockSupport.park";

  /** The set that keeps every started virtual thread alive, for the sake of thread dumps. */
  private static final Set<Thread> TRACKED;

  static {
    try {
      TRACKED = trackedThreads();
    } catch (Throwable e) {
      throw Lookups.unsupported(e);
    }
  }

  private ThreadInsight() {}

  @SuppressWarnings("unchecked")
  private static Set<Thread> trackedThreads() throws Throwable {
    return (Set<Thread>)
        Lookups.in("jdk.internal.vm.ThreadContainers$RootContainer$TrackingRootContainer")
            .staticGetter("VTHREADS", Set.class)
            .invokeExact();
  }

  /** Returns the state word, with the waits for a monitor filled in where the JDK omits them. */
  private static int state(Thread thread) {
    int state = ThreadStates.of(thread);
    Thread carrier =
        JdkFeatures.monitorsPin() && state == RUNNING ? VirtualThreads.carrier(thread) : null;
    if (carrier == null) {
      return state;
    }
    return switch (carrier.getState()) {
      case BLOCKED -> BLOCKED;
      case WAITING -> WAIT;
      case TIMED_WAITING -> TIMED_WAIT;
      default -> state;
    };
  }

  /** Returns whether {@code thread} has parked its carrier because it could not unmount. */
  public static boolean isParkedPinned(Thread thread) {
    int state = state(thread);
    return state == PINNED || state == TIMED_PINNED;
  }

  /** Returns whether {@code thread} is a virtual thread in a park, timed or pinned or neither. */
  public static boolean isParked(Thread thread) {
    int state = thread.isVirtual() ? state(thread) : 0;
    return state == PARKED || state == TIMED_PARKED || state == PINNED || state == TIMED_PINNED;
  }

  /** Returns whether the unmounted {@code thread} has been woken from a wait for a monitor. */
  public static boolean isUnblocked(Thread thread) {
    return state(thread) == UNBLOCKED;
  }

  /**
   * As {@link Thread#getState}, for any thread, but with no lock. One that does not wait is
   * runnable.
   */
  public static Thread.State stateOf(Thread thread) {
    if (!thread.isVirtual()) {
      Thread.State state = thread.getState();
      boolean alive = state != Thread.State.NEW && state != Thread.State.TERMINATED;
      return alive ? state : Thread.State.RUNNABLE;
    }
    int state = state(thread);
    if (state == PARKED || state == PINNED || state == WAIT) {
      return Thread.State.WAITING;
    }
    if (state == TIMED_PARKED || state == TIMED_PINNED || state == TIMED_WAIT) {
      return Thread.State.TIMED_WAITING;
    }
    return state == BLOCKED ? Thread.State.BLOCKED : Thread.State.RUNNABLE;
  }

  /**
   * Returns the result of {@code look}, during which the virtual {@code thread} cannot mount; or
   * null if it is mounted. This is how the JDK takes an unmounted thread's stack trace.
   */
  static <T> @Nullable T whileUnmounted(Thread thread, Supplier<T> look) {
    int state = ThreadStates.of(thread);
    while (isUnmounted(state)) {
      if (STATE.compareAndSet(thread, state, state | SUSPENDED)) {
        VirtualThreads.pin(); // Others spin until the thread is released.
        try {
          return look.get();
        } finally {
          STATE.setVolatile(thread, state);
          VirtualThreads.unpin();
          // A wake-up that came meanwhile did nothing. After a stack trace the JDK makes up for
          // one.
          thread.getStackTrace();
        }
      }
      VirtualThreads.yieldOsThread();
      state = ThreadStates.of(thread);
    }
    return null;
  }

  private static boolean isUnmounted(int state) {
    return state == PARKED
        || state == TIMED_PARKED
        || state == BLOCKED
        || state == WAIT
        || state == TIMED_WAIT
        || state == UNPARKED
        || state == UNBLOCKED
        || state == YIELDED;
  }

  /** Returns the JVM's platform threads, less the carriers of the JDK's own scheduler. */
  public static List<Thread> platformThreads() {
    ThreadGroup root = requireNonNull(Thread.currentThread().getThreadGroup());
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] all = new Thread[2 * root.activeCount()];
    return Arrays.stream(all, 0, root.enumerate(all))
        .filter(thread -> !thread.getClass().getName().equals("jdk.internal.misc.CarrierThread"))
        .toList();
  }

  /** Returns what the virtual {@code thread} waits in, as far as its state tells. */
  public static String waitOf(Thread thread) {
    int state = state(thread);
    if (state == BLOCKED) {
      return "synchronized";
    }
    return state == WAIT || state == TIMED_WAIT ? "Object.wait" : PARK;
  }

  /**
   * Stops the JDK from keeping {@code thread} alive. If this returns true, the caller must later
   * call {@link #track}.
   */
  public static boolean untrack(Thread thread) {
    return TRACKED.remove(thread);
  }

  /**
   * Undoes {@link #untrack}. The JDK marks a thread ended and then removes it; this mirrors that.
   */
  public static void track(Thread thread) {
    TRACKED.add(thread);
    if (!thread.isAlive()) {
      TRACKED.remove(thread);
    }
  }
}
