package io.gmp.internal.jdk;

import java.lang.invoke.VarHandle;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Reports each time that another thread interrupts this one, which the interrupt flag cannot: it
 * neither counts nor says who set it.
 *
 * <p>It uses the slot through which the JDK closes an interruptible channel. A blocking operation
 * on such a channel takes the slot and leaves it empty, and the hook hears nothing after that.
 */
public final class InterruptHook implements InvocationHandler {
  private static final Class<?>[] INTERRUPTIBLE;
  private static final VarHandle SLOT;

  static {
    try {
      INTERRUPTIBLE = new Class<?>[] {Lookups.type("sun.nio.ch.Interruptible")};
      SLOT = Lookups.in("java.lang.Thread").field("nioBlocker", INTERRUPTIBLE[0]);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private final Thread thread = Thread.currentThread();
  private final Runnable onInterrupt;
  private final Object blocker;

  /**
   * Creates a hook for the calling thread. {@code onInterrupt} runs on the interrupting thread,
   * under a lock of the JDK's, so it must not block or throw.
   */
  public InterruptHook(Runnable onInterrupt) {
    this.onInterrupt = onInterrupt;
    blocker = Proxy.newProxyInstance(null, INTERRUPTIBLE, this);
  }

  /** Starts listening, unless a channel operation has the slot. */
  public void install() {
    SLOT.compareAndSet(thread, (Object) null, blocker);
  }

  /** Returns whether the hook has been listening ever since {@link #install}. */
  @SuppressWarnings("ReferenceEquality")
  public boolean isInstalled() {
    return (Object) SLOT.getVolatile(thread) == blocker;
  }

  /** Stops listening. */
  public void remove() {
    SLOT.compareAndSet(thread, blocker, (Object) null);
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) {
    if (method.getName().equals("interrupt")) {
      onInterrupt.run();
    }
    return null;
  }
}
