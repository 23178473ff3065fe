package io.gmp.internal.jdk;

import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;

/**
 * Takes the place of the JDK's default scheduler, and hands each virtual thread to a subclass as it
 * starts. It is a {@link ForkJoinPool} only because the JDK's field has that type. The JDK's {@code
 * VirtualThreadSchedulerMXBean} reads the pool's getters, so the subclass overrides those too.
 */
public abstract class AdoptingPool extends ForkJoinPool {
  /** The name of the virtual threads that watch the sockets of the whole JVM. */
  static final String JDK_POLLERS = "SubPoller-";

  /** Creates a pool that is not yet in use. */
  protected AdoptingPool() {
    super(1);
  }

  /**
   * Takes charge of a thread that is starting, by {@link ThreadTransfer#transfer}. The caller is
   * the thread that starts it, and is pinned.
   */
  protected abstract void adopt(Thread thread, Runnable task);

  /**
   * Becomes the scheduler of every virtual thread that is created from now on.
   *
   * @throws IllegalStateException if another has, if such threads might escape, or if this JDK's
   *     internals differ. Nothing has then changed.
   */
  public final void install() {
    try {
      AdoptionSelfTest.check();
      SchedulerSwap.replaceDefault(this);
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new IllegalStateException(
          "gmp cannot adopt virtual threads on this JDK (" + Runtime.version() + "): " + e, e);
    }
  }

  @Override
  public final void execute(Runnable continuation) {
    if (!ThreadTransfer.isContinuation(continuation)) {
      VirtualThreads.jdkScheduler().execute(continuation);
      return;
    }
    Thread thread = ThreadTransfer.threadOf(continuation);
    if (!VirtualThreads.isStarting(thread)) {
      passOn(thread, continuation);
    } else if (thread.getName().startsWith(JDK_POLLERS)) {
      // As goroutines they would never end, and would fail with the scheduler that ran them.
      Executor jdk = VirtualThreads.jdkScheduler();
      ThreadTransfer.transfer(thread, jdk, ThreadTransfer.taskOf(thread));
      jdk.execute(continuation);
    } else {
      adopt(thread, ThreadTransfer.taskOf(thread));
    }
  }

  /**
   * Deals with the wake-up of a thread that is already running. Either a thread of the JDK's
   * scheduler started it there directly, or compiled code has kept the final field's former value.
   */
  private static void passOn(Thread thread, Runnable continuation) {
    if (ThreadTransfer.schedulerOf(thread) instanceof Adopter own && own.hasAdopted(thread)) {
      own.execute(continuation);
    } else {
      VirtualThreads.jdkScheduler().execute(continuation);
    }
  }

  /** The scheduler that an adopted thread is given. Threads that it creates inherit that too. */
  public interface Adopter extends Executor {
    /** Returns whether this is {@code thread}'s own scheduler, and not an inherited one. */
    boolean hasAdopted(Thread thread);
  }
}
