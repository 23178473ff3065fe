package io.gmp.internal.jdk;

import java.lang.invoke.VarHandle;
import java.util.Set;

/** What diagnostics need from virtual threads. Programs that use none never look it up. */
public final class ThreadInsight {
  private static final int PINNED = 5;
  private static final int TIMED_PINNED = 8;
  private static final int BLOCKED = 13;
  private static final int WAIT = 16;
  private static final int TIMED_WAIT = 18;
  private static final int SUSPENDED = 1 << 8;

  private static final VarHandle STATE;

  /** The set that keeps every started virtual thread alive, for the sake of thread dumps. */
  private static final Set<Thread> TRACKED;

  static {
    try {
      STATE = Lookups.in("java.lang.VirtualThread").field("state", int.class);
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

  /**
   * Unlike {@link Thread#getState}, this takes no lock that the thread needs in order to unmount.
   */
  private static int state(Thread thread) {
    return (int) STATE.getVolatile(thread) & ~SUSPENDED;
  }

  /** Returns whether {@code thread} has parked its carrier because it could not unmount. */
  public static boolean isParkedPinned(Thread thread) {
    int state = state(thread);
    return state == PINNED || state == TIMED_PINNED;
  }

  /** Returns what the unmounted {@code thread} waits in, as far as its state tells. */
  public static String waitOf(Thread thread) {
    return switch (state(thread)) {
      case BLOCKED -> "synchronized";
      case WAIT, TIMED_WAIT -> "Object.wait";
      default -> "LockSupport.park";
    };
  }

  /** Stops the JDK from keeping {@code thread} alive. True obliges the caller to {@link #track}. */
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
