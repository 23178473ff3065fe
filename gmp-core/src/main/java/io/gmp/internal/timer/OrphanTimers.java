package io.gmp.internal.timer;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.lang.invoke.MethodType.methodType;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.gmp.internal.jdk.VirtualThreads;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * The timers of closed schedulers, which the JDK's own timer thread fires.
 *
 * <p>The JDK's timer holds only JDK objects and a weak reference to this one, so a pending timer
 * does not keep gmp's class loader alive. Anybody who could see the timer fire does keep it alive.
 */
public final class OrphanTimers {
  private final TimerHeap heap = new TimerHeap();
  private final LongSupplier clock;

  /** The earliest time for which the JDK's timer is known to be set. */
  private final AtomicLong alarm = new AtomicLong(NEVER);

  private final Runnable fire = this::fire;
  private final Runnable fireIfReachable = weakly(fire);

  /** Firing may block, which the JDK's one timer thread must not. */
  private final Executor firingThreads =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          SECONDS,
          new SynchronousQueue<>(),
          Thread.ofPlatform()
              .name("gmp-orphan-timers")
              .daemon()
              .inheritInheritableThreadLocals(false)
              .factory());

  /** Creates an empty set of timers, whose times are those of {@code clock}. */
  public OrphanTimers(LongSupplier clock) {
    this.clock = clock;
  }

  /** Returns the heap, which never closes. Call {@link #announce} after adding to it. */
  public TimerHeap heap() {
    return heap;
  }

  /** Makes sure that the JDK's timer is set for the earliest timer in the heap. */
  public void announce() {
    long when = heap.earliest();
    if (when >= alarm.getAndAccumulate(when, Math::min)) {
      return;
    }
    VirtualThreads.pin(); // The JDK takes a lock here, and the caller may be runtime code.
    try {
      CompletableFuture.delayedExecutor(when - clock.getAsLong(), NANOSECONDS, firingThreads)
          .execute(fireIfReachable);
    } catch (RuntimeException | Error notSet) {
      alarm.set(NEVER);
      throw notSet;
    } finally {
      VirtualThreads.unpin();
    }
  }

  /** Resets the alarm and then reads the heap; {@link #announce} follows the opposite order. */
  private void fire() {
    alarm.set(NEVER);
    try {
      heap.fireDue(clock.getAsLong(), Integer.MAX_VALUE);
    } finally {
      announce();
    }
  }

  /** Returns a task made of JDK classes alone, which runs {@code task} unless it was collected. */
  private static Runnable weakly(Runnable task) {
    try {
      MethodHandles.Lookup lookup = MethodHandles.publicLookup();
      MethodHandle get =
          lookup
              .findVirtual(Reference.class, "get", methodType(Object.class))
              .bindTo(new WeakReference<>(task))
              .asType(methodType(Runnable.class));
      MethodHandle run = lookup.findVirtual(Runnable.class, "run", methodType(void.class));
      MethodHandle runUnlessNull =
          MethodHandles.catchException(
              MethodHandles.collectArguments(run, 0, get),
              NullPointerException.class,
              MethodHandles.empty(methodType(void.class, NullPointerException.class)));
      return MethodHandleProxies.asInterfaceInstance(Runnable.class, runUnlessNull);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("a public method of the JDK is missing", e);
    }
  }
}
