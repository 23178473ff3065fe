package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;
import java.util.concurrent.locks.LockSupport;

/** What one body can leave on its virtual thread, and how to remove it before the next. */
public final class ThreadResidue {
  private static final MethodHandle LOCALS;
  private static final MethodHandle SET_LOCALS;
  private static final MethodHandle INHERITABLE_LOCALS;
  private static final MethodHandle SET_INHERITABLE_LOCALS;
  private static final MethodHandle LOCALS_SIZE;
  private static final MethodHandle HANDLER;
  private static final MethodHandle OPEN_SCOPE;
  private static final MethodHandle CLOSE_SCOPES;

  static {
    try {
      String mapName = "java.lang.ThreadLocal$ThreadLocalMap";
      String scopeName = "jdk.internal.vm.StackableScope";
      Class<?> map = Lookups.type(mapName);
      Lookups thread = Lookups.in("java.lang.Thread");
      LOCALS = thread.getter("threadLocals", map, Object.class);
      SET_LOCALS = thread.setter("threadLocals", map);
      INHERITABLE_LOCALS = thread.getter("inheritableThreadLocals", map, Object.class);
      SET_INHERITABLE_LOCALS = thread.setter("inheritableThreadLocals", map);
      LOCALS_SIZE = Lookups.in(mapName).intMethod("size");
      HANDLER =
          thread.getter(
              "uncaughtExceptionHandler", Thread.UncaughtExceptionHandler.class, Object.class);
      OPEN_SCOPE = thread.getter("headStackableScopes", Lookups.type(scopeName), Object.class);
      CLOSE_SCOPES = Lookups.in(scopeName).staticMethod("popAll", void.class);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private ThreadResidue() {}

  /** Returns whether a thread created by {@code thread} would inherit any thread local. */
  public static boolean hasInheritableLocals(Thread thread) {
    try {
      Object map = (Object) INHERITABLE_LOCALS.invokeExact(thread);
      return map != null && (int) LOCALS_SIZE.invokeExact(map) > 0;
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /**
   * Cleans the current thread after a body. The interrupt flag, name and context class loader are
   * set when the next body starts.
   *
   * @return false if the thread had better not be used again
   */
  public static boolean clear(Thread current) {
    try {
      boolean reusable = true;
      if ((Object) OPEN_SCOPE.invokeExact(current) != null) {
        // Closing can block, so it cannot wait for the thread's exit, when no goroutine is left.
        CLOSE_SCOPES.invokeExact();
        reusable = false;
      }
      if ((Object) LOCALS.invokeExact(current) != null) {
        SET_LOCALS.invokeExact(current, (Object) null);
      }
      if ((Object) INHERITABLE_LOCALS.invokeExact(current) != null) {
        SET_INHERITABLE_LOCALS.invokeExact(current, (Object) null);
      }
      if ((Object) HANDLER.invokeExact(current) != null) {
        current.setUncaughtExceptionHandler(null);
      }
      if (LockSupport.getBlocker(current) != null) {
        LockSupport.setCurrentBlocker(null);
      }
      return reusable;
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }
}
