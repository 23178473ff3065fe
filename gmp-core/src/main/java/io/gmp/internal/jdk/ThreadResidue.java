package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/** What one body can leave on its virtual thread, and how to remove it before the next. */
public final class ThreadResidue {
  private static final VarHandle LOCALS;
  private static final VarHandle INHERITABLE_LOCALS;
  private static final VarHandle LOCALS_SIZE;
  private static final VarHandle HANDLER;
  private static final VarHandle OPEN_SCOPE;
  private static final MethodHandle CLOSE_SCOPES;

  static {
    try {
      String mapName = "java.lang.ThreadLocal$ThreadLocalMap";
      String scopeName = "jdk.internal.vm.StackableScope";
      Class<?> map = Lookups.type(mapName);
      Lookups thread = Lookups.in("java.lang.Thread");
      LOCALS = thread.field("threadLocals", map);
      INHERITABLE_LOCALS = thread.field("inheritableThreadLocals", map);
      LOCALS_SIZE = Lookups.in(mapName).field("size", int.class);
      HANDLER = thread.field("uncaughtExceptionHandler", Thread.UncaughtExceptionHandler.class);
      OPEN_SCOPE = thread.field("headStackableScopes", Lookups.type(scopeName));
      CLOSE_SCOPES = Lookups.in(scopeName).staticMethod("popAll", void.class);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private ThreadResidue() {}

  /** Returns whether a thread created by {@code thread} would inherit any thread local. */
  public static boolean hasInheritableLocals(Thread thread) {
    Object map = (Object) INHERITABLE_LOCALS.get(thread);
    return map != null && (int) LOCALS_SIZE.get(map) > 0;
  }

  /**
   * Cleans the current thread after a body. The interrupt flag, name and context class loader are
   * set when the next body starts.
   *
   * @return false if the thread must not be reused
   */
  public static boolean clear(Thread current) {
    try {
      boolean reusable = true;
      if ((Object) OPEN_SCOPE.get(current) != null) {
        // Closing can block, so it cannot wait for the thread's exit, when no goroutine is left.
        CLOSE_SCOPES.invokeExact();
        reusable = false;
      }
      if ((Object) LOCALS.get(current) != null) {
        LOCALS.set(current, (Object) null);
      }
      if ((Object) INHERITABLE_LOCALS.get(current) != null) {
        INHERITABLE_LOCALS.set(current, (Object) null);
      }
      if ((Object) HANDLER.get(current) != null) {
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
