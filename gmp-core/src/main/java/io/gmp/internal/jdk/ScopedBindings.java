package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * Carries a thread's scoped values to another thread, as the JDK's structured concurrency does. The
 * bindings are one immutable object, so this copies nothing.
 */
public final class ScopedBindings {
  private static final MethodHandle GET;
  private static final MethodHandle SET;
  private static final MethodHandle SET_CACHE;
  private static final Object NONE;

  static {
    try {
      Lookups thread = Lookups.in("java.lang.Thread");
      GET = Lookups.in("java.lang.ScopedValue").erasedMethod("scopedValueBindings");
      SET = thread.erasedMethod("setScopedValueBindings", Object.class);
      SET_CACHE = thread.erasedMethod("setScopedValueCache", Object[].class);
      String snapshot = "java.lang.ScopedValue$Snapshot";
      NONE = Lookups.in(snapshot).staticGetter("EMPTY_SNAPSHOT", Lookups.type(snapshot)).invoke();
    } catch (Throwable e) {
      throw Lookups.unsupported(e);
    }
  }

  private ScopedBindings() {}

  /** Returns the caller's bindings, or null if it has none. */
  @SuppressWarnings("ReferenceEquality")
  public static @Nullable Object current() {
    try {
      Object bindings = (Object) GET.invokeExact();
      return bindings == NONE ? null : bindings;
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Gives a result of {@link #current} to the caller, a goroutine whose body has yet to start. */
  public static void enter(@Nullable Object bindings) {
    if (bindings != null) {
      set(bindings);
    }
  }

  /** Undoes {@link #enter}, before the thread runs another body. */
  public static void exit(@Nullable Object bindings) {
    if (bindings != null) {
      set(NONE);
    }
  }

  private static void set(Object bindings) {
    try {
      SET.invokeExact(bindings);
      SET_CACHE.invokeExact((Object) null);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }
}
