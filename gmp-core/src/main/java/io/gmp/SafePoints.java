package io.gmp;

import io.gmp.internal.monitor.WovenSite;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * What woven classes link to. Source code has no use for it: to place a safe point by hand, call
 * {@link Go#checkpoint()}.
 *
 * <p>A safe point is where a goroutine that has used up its time slice yields, as at the checks
 * that Go's compiler puts in function prologues. It is one instruction:
 *
 * <pre>{@code
 * invokedynamic poll()V   // bootstrap method: SafePoints.bootstrap, no arguments
 * }</pre>
 *
 * <p>It compiles to nothing until other work waits behind a goroutine that will not yield, and it
 * has no effect on a thread that is not a goroutine. This linkage is stable: a class woven by one
 * release of gmp runs on every later one.
 */
public final class SafePoints {
  /**
   * A separate class, so that a stack overflow while linking cannot break the outer class's
   * initialisation.
   */
  private static final class ForOldClasses {
    static final MethodHandle POLL = WovenSite.get().dynamicInvoker();
  }

  private SafePoints() {}

  /**
   * Links a safe point. The JVM calls this once for each.
   *
   * @param caller the woven class; not used
   * @param name {@code "poll"}
   * @param type {@code ()void}
   * @return the call site that all safe points share
   * @throws IllegalArgumentException if the name or type is another, as in a class woven by a later
   *     release
   */
  public static CallSite bootstrap(MethodHandles.Lookup caller, String name, MethodType type) {
    CallSite site = WovenSite.get();
    if (!name.equals("poll") || !type.equals(site.type())) {
      throw new IllegalArgumentException(
          "this release of gmp has no safe point " + name + type + ", which " + caller + " needs");
    }
    return site;
  }

  /**
   * A safe point in a class file from before Java 7, which may not hold an {@code invokedynamic}.
   *
   * @throws Throwable never a checked one; declaring it keeps the method small enough to inline
   */
  public static void poll() throws Throwable {
    ForOldClasses.POLL.invokeExact();
  }
}
