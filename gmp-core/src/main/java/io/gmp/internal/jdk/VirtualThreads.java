package io.gmp.internal.jdk;

import static io.gmp.internal.jdk.ThreadStates.PARKED;
import static io.gmp.internal.jdk.ThreadStates.STARTED;
import static io.gmp.internal.jdk.ThreadStates.STATE;
import static io.gmp.internal.jdk.ThreadStates.TIMED_PARKED;
import static io.gmp.internal.jdk.ThreadStates.TIMED_PARKING;
import static io.gmp.internal.jdk.ThreadStates.UNBLOCKED;
import static io.gmp.internal.jdk.ThreadStates.UNPARKED;
import static io.gmp.internal.jdk.ThreadStates.YIELDED;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/** What a scheduler needs from virtual threads and the JDK does not export. */
public final class VirtualThreads {
  private static final int NO_INHERIT_THREAD_LOCALS;
  private static final MethodHandle CURRENT_CARRIER;
  private static final MethodHandle YIELD_OS_THREAD;
  private static final MethodHandle CREATE;
  private static final VarHandle CONTINUATION;
  private static final VarHandle CARRIER;
  private static final VarHandle DEFAULT_SCHEDULER;
  private static final MethodHandle PIN;
  private static final MethodHandle UNPIN;

  static {
    JdkFeatures.requireSupported();
    try {
      Lookups thread = Lookups.in("java.lang.Thread");
      NO_INHERIT_THREAD_LOCALS = thread.constant("NO_INHERIT_THREAD_LOCALS");
      CURRENT_CARRIER = thread.staticMethod("currentCarrierThread", Thread.class);
      YIELD_OS_THREAD = thread.staticMethod("yield0", void.class);
      Lookups virtual = Lookups.in("java.lang.VirtualThread");
      CREATE = virtual.threadConstructor(Executor.class, String.class, int.class, Runnable.class);
      CONTINUATION = virtual.field("runContinuation", Runnable.class);
      CARRIER = virtual.field("carrierThread", Thread.class);
      DEFAULT_SCHEDULER = virtual.staticField("DEFAULT_SCHEDULER", ForkJoinPool.class);
      Lookups continuation = Lookups.in("jdk.internal.vm.Continuation");
      PIN = continuation.staticMethod("pin", void.class);
      UNPIN = continuation.staticMethod("unpin", void.class);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private static final Executor JDK_SCHEDULER = defaultScheduler();

  private VirtualThreads() {}

  /** Returns the platform thread under the caller. Stale after anything that can unmount. */
  public static Thread currentCarrier() {
    try {
      return (Thread) CURRENT_CARRIER.invokeExact();
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Offers the CPU to another OS thread, where {@link Thread#yield} would unmount. */
  public static void yieldOsThread() {
    try {
      YIELD_OS_THREAD.invokeExact();
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Returns an unstarted virtual thread; {@code inherit} concerns the caller's thread locals. */
  public static Thread create(Executor scheduler, Runnable task, boolean inherit) {
    try {
      return (Thread)
          CREATE.invokeExact(scheduler, "", inherit ? 0 : NO_INHERIT_THREAD_LOCALS, task);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Returns the one task that the JDK ever submits for {@code thread}. Running it mounts it. */
  public static Runnable continuation(Thread thread) {
    return (Runnable) CONTINUATION.get(thread);
  }

  /** Returns the platform thread that {@code thread} is mounted on, without taking its lock. */
  public static @Nullable Thread carrier(Thread thread) {
    return (Thread) CARRIER.getVolatile(thread);
  }

  /** Returns whether {@code thread} has been started, and has yet to be mounted. */
  static boolean isStarting(Thread thread) {
    return (int) STATE.getVolatile(thread) == STARTED;
  }

  /** Returns whether {@code thread} last unmounted in {@link Thread#yield}. */
  public static boolean hasYielded(Thread thread) {
    return ThreadStates.of(thread) == YIELDED;
  }

  /**
   * Makes {@code thread} runnable if it is unmounted in an untimed park. If this returns true, the
   * caller must run its {@link #continuation}: the JDK is not told, and submits nothing.
   */
  public static boolean tryUnparkParked(Thread thread) {
    return STATE.compareAndSet(thread, PARKED, UNPARKED);
  }

  /** As {@link #tryUnparkParked}, for a timed park. */
  public static boolean tryUnparkTimed(Thread thread) {
    return STATE.compareAndSet(thread, TIMED_PARKED, UNPARKED);
  }

  /** For the carrier. Returns whether {@code thread} is unmounting in a timed park. */
  public static boolean isInTimedPark(Thread thread) {
    return (int) STATE.getVolatile(thread) == TIMED_PARKING;
  }

  /** Returns the scheduler that was the default before this copy of gmp could replace it. */
  public static Executor jdkScheduler() {
    return JDK_SCHEDULER;
  }

  /** Returns whether {@code thread} is runnable after waiting for a monitor, and has yet to run. */
  public static boolean isUnblocked(Thread thread) {
    return ThreadStates.of(thread) == UNBLOCKED;
  }

  /** Returns the JDK's own scheduler or, after adoption, an {@link AdoptingPool}. */
  public static Executor defaultScheduler() {
    return (ForkJoinPool) DEFAULT_SCHEDULER.get();
  }

  /** Keeps the caller on its carrier until {@link #unpin}. Nests; harmless on a platform thread. */
  public static void pin() {
    try {
      PIN.invokeExact();
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Undoes one {@link #pin}. A count left over would pin the carrier's next virtual thread. */
  public static void unpin() {
    try {
      UNPIN.invokeExact();
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /**
   * Starts the JDK's socket pollers from the calling platform thread. They are virtual threads, and
   * would otherwise inherit, and keep alive, the scheduler of whoever first blocks on a socket.
   */
  public static void initializeJdkPoller() {
    try {
      Class.forName("sun.nio.ch.Poller", true, null);
    } catch (ClassNotFoundException e) {
      throw Lookups.unsupported(e);
    }
  }
}
