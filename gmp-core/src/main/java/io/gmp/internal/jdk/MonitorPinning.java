package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;

/** The waits that keep their carrier on JDK 21 because of a monitor. On JDK 25 there are none. */
public final class MonitorPinning {
  private MonitorPinning() {}

  /**
   * Returns whether monitors pin here and the calling virtual thread cannot unmount, be it for a
   * monitor or a native frame. It walks the stack.
   */
  public static boolean holdsCaller() {
    return JdkFeatures.monitorsPin() && Continuations.isCallerPinned();
  }

  /** Returns whether monitors pin here and the thread mounted on {@code carrier} waits in Java. */
  public static boolean waitsOn(Thread carrier) {
    return JdkFeatures.monitorsPin() && carrier.getState() != Thread.State.RUNNABLE;
  }

  /** Looked up at the first use. */
  private static final class Continuations {
    static final MethodHandle IS_PINNED;
    static final Object SCOPE;

    static {
      try {
        Class<?> scope = Lookups.type("jdk.internal.vm.ContinuationScope");
        IS_PINNED = Lookups.in("jdk.internal.vm.Continuation").erasedMethod("isPinned", scope);
        SCOPE = Lookups.in("java.lang.VirtualThread").staticValue("VTHREAD_SCOPE", scope);
      } catch (ReflectiveOperationException | RuntimeException e) {
        throw Lookups.unsupported(e);
      }
    }

    static boolean isCallerPinned() {
      try {
        return (boolean) IS_PINNED.invokeExact(SCOPE);
      } catch (Throwable t) {
        throw Lookups.unchecked(t);
      }
    }
  }
}
