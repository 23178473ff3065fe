package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;

/** The waits that keep their carrier on JDK 21 because of a monitor. On JDK 25 there are none. */
public final class MonitorPinning {
  private MonitorPinning() {}

  /** Returns whether a monitor keeps the calling virtual thread from unmounting. It is slow. */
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
    static final MethodHandle REASON;
    static final Object SCOPE;

    static {
      try {
        Class<?> scope = Lookups.type("jdk.internal.vm.ContinuationScope");
        Lookups continuation = Lookups.in("jdk.internal.vm.Continuation");
        IS_PINNED = continuation.erasedMethod("isPinned0", scope);
        REASON = continuation.erasedMethod("pinnedReason", int.class);
        SCOPE = Lookups.in("java.lang.VirtualThread").staticValue("VTHREAD_SCOPE", scope);
      } catch (ReflectiveOperationException | RuntimeException e) {
        throw Lookups.unsupported(e);
      }
    }

    /** The JVM also reports native frames where there are none, so only this reason counts. */
    static boolean isCallerPinned() {
      try {
        int code = (int) IS_PINNED.invokeExact(SCOPE);
        return code != 0 && ((Object) REASON.invokeExact(code)).toString().equals("MONITOR");
      } catch (Throwable t) {
        throw Lookups.unchecked(t);
      }
    }
  }
}
