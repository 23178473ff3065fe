package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;

/**
 * Gives a virtual thread that somebody else has built another scheduler and another task.
 *
 * <p>Both are final fields. They may be written only inside the {@code execute} that the thread's
 * {@code start} makes: until that has queued the thread, no other thread has a reason to read them.
 */
public final class ThreadTransfer {
  private static final MethodHandle THREAD_OF;
  private static final Class<?> SUBMITTED;
  private static final VarHandle SCHEDULER;
  private static final MethodHandle SET_SCHEDULER;
  private static final VarHandle CONTINUATION;
  private static final VarHandle ENTRY;
  private static final MethodHandle TASK;
  private static final MethodHandle SET_TASK;

  static {
    try {
      Lookups virtual = Lookups.in("java.lang.VirtualThread");
      Lookups continuation = Lookups.in("jdk.internal.vm.Continuation");
      SCHEDULER = virtual.field("scheduler", Executor.class);
      SET_SCHEDULER = virtual.finalSetter("scheduler");
      CONTINUATION = virtual.field("cont", continuation.target());
      ENTRY = continuation.field("target", Runnable.class);

      // The thread and the task are captured by classes that have no stable name.
      Thread sample = VirtualThreads.create(Runnable::run, () -> {}, false);
      SUBMITTED = VirtualThreads.continuation(sample).getClass();
      Lookups submitted = Lookups.in(SUBMITTED);
      THREAD_OF = submitted.erasedGetter(submitted.onlyFieldOf(virtual.target()));
      Lookups entry = Lookups.in(entryOf(sample).getClass());
      TASK = entry.erasedGetter(entry.onlyFieldOf(Runnable.class));
      SET_TASK = entry.finalSetter(entry.onlyFieldOf(Runnable.class));
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private ThreadTransfer() {}

  /** Returns whether {@code task} is the {@link VirtualThreads#continuation} of some thread. */
  static boolean isContinuation(Runnable task) {
    return task.getClass() == SUBMITTED;
  }

  /** The inverse of {@link VirtualThreads#continuation}. */
  static Thread threadOf(Runnable continuation) {
    try {
      return (Thread) (Object) THREAD_OF.invokeExact((Object) continuation);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  static Executor schedulerOf(Thread thread) {
    return (Executor) SCHEDULER.getAcquire(thread);
  }

  /** Returns the task that {@code thread} was built with. */
  static Runnable taskOf(Thread thread) {
    try {
      return (Runnable) (Object) TASK.invokeExact((Object) entryOf(thread));
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Makes a starting thread run {@code task}, on {@code scheduler}. The caller must queue it. */
  public static void transfer(Thread thread, Executor scheduler, Runnable task) {
    try {
      SET_TASK.invokeExact((Object) entryOf(thread), (Object) task);
      SET_SCHEDULER.invokeExact((Object) thread, (Object) scheduler);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  private static Runnable entryOf(Thread thread) {
    return (Runnable) ENTRY.get(CONTINUATION.get(thread));
  }
}
