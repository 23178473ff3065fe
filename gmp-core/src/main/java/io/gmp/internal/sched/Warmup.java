package io.gmp.internal.sched;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.VirtualThreads;
import java.lang.invoke.MethodHandles;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import org.jctools.queues.atomic.MpmcAtomicArrayQueue;

/** One-time work that must not fall to a goroutine, or to a thread that holds a runtime lock. */
final class Warmup implements Runnable {
  private final Engine engine;

  Warmup(Engine engine) {
    this.engine = engine;
  }

  /** A class initialiser can block, and can fail for good on a nearly full stack. */
  static void initializeClasses() {
    Class<?>[] classes = {
      G.class,
      G.Phase.class,
      Guard.class,
      Headroom.class,
      Lifecycle.class,
      M.class,
      M.Loss.class,
      Park.class,
      Park.Alarm.class,
      Preemption.class,
      Simulator.class,
      Stack.class,
      Stack.Requeue.class,
      Syscall.class,
      Thief.class,
      ThreadLocalRandom.class,
      Waiter.class,
    };
    initialize(classes);
  }

  private static void initialize(Class<?>... classes) {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    try {
      for (Class<?> type : classes) {
        lookup.ensureInitialized(type);
      }
    } catch (IllegalAccessException e) {
      throw new LinkageError("cannot initialise the engine", e);
    }
  }

  /** Has its own thread, so that the first goroutine does not wait for it. */
  @Override
  public void run() {
    // Only where it must be: a JVM with a running poller takes 0.3 s longer to exit.
    if (!engine.permanent) {
      VirtualThreads.initializeJdkPoller();
    }
    OsThreads.rehearse();
    rehearseRarePaths();
  }

  /**
   * Loads what sysmon, the starter or an M would first need much later. By then the heap may be
   * full, and reading a class file takes monitors where a goroutine may be first in line.
   */
  private static void rehearseRarePaths() {
    var _ = FlightEvents.mayBeRecording();
    initialize(Launcher.class, Log.class);
    Queue<Object> spareStacks = new MpmcAtomicArrayQueue<>(2);
    spareStacks.offer(spareStacks.size());
    spareStacks.poll();
  }
}
