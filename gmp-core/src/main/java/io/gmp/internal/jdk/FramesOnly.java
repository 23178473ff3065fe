package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** An unmounted virtual thread on JDK 21, where one neither holds a monitor nor waits for one. */
final class FramesOnly implements FrozenThread {
  private static final MethodHandle CONTINUATION;
  private static final MethodHandle FRAMES;

  static {
    try {
      CONTINUATION = Lookups.in("java.lang.VirtualThread").erasedGetter("cont");
      FRAMES = Lookups.in("jdk.internal.vm.Continuation").erasedMethod("getStackTrace");
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private final StackTraceElement[] frames;

  FramesOnly(Thread thread) {
    try {
      Object continuation = (Object) CONTINUATION.invokeExact((Object) thread);
      frames = (StackTraceElement[]) (Object) FRAMES.invokeExact(continuation);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  @Override
  public StackTraceElement[] frames() {
    return frames;
  }

  @Override
  public @Nullable Object blockedOn() {
    return null;
  }

  @Override
  public boolean holds(Object object) {
    return false;
  }
}
