package io.gmp.internal.monitor;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import org.jspecify.annotations.Nullable;

/**
 * The {@code ()void} call site that all woven safe points share; {@link WovenSwitch} sets its
 * target. This class has no initialiser, which a stack overflow would leave broken for good.
 */
public final class WovenSite {
  /** Null until woven code first runs, so that other programs pay nothing. */
  private static volatile @Nullable MutableCallSite site;

  private WovenSite() {}

  /** Returns the site. Once it {@link #exists}, this takes no lock. */
  public static MutableCallSite get() {
    MutableCallSite known = site;
    return known != null ? known : create();
  }

  private static synchronized MutableCallSite create() {
    MutableCallSite known = site;
    if (known == null) {
      known = new MutableCallSite(nothing());
      site = known;
    }
    return known;
  }

  static boolean exists() {
    return site != null;
  }

  /** Returns the target that compiled code folds away. */
  static MethodHandle nothing() {
    return MethodHandles.empty(MethodType.methodType(void.class));
  }
}
