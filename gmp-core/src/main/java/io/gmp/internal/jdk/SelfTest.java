package io.gmp.internal.jdk;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Takes one virtual thread through its life by hand, to check what the engine assumes. */
public final class SelfTest implements Executor, Runnable {
  private static volatile boolean passed;

  private final Thread carrier = Thread.currentThread();
  private @Nullable Runnable submitted;
  private int stepsDone;
  private boolean sawCarrier;

  private SelfTest() {}

  /**
   * Runs the test, unless it has passed before. The caller must be a platform thread.
   *
   * @throws LinkageError naming the JDK and the flags to try
   */
  public static void check() {
    if (passed) {
      return;
    }
    try {
      new SelfTest().drive();
    } catch (RuntimeException e) {
      throw Lookups.unsupported(e);
    } catch (ExceptionInInitializerError | NoClassDefFoundError e) { // As without continuations.
      throw Lookups.unsupported(requireNonNullElse(e.getCause(), e));
    }
    passed = true;
  }

  private void drive() {
    Thread thread = VirtualThreads.create(this, this, false);
    // Also links ThreadResidue, whose error would be printed and lost on the virtual thread.
    expect(!ThreadResidue.hasInheritableLocals(thread), "a thread inherits when told not to");
    thread.start();
    resume(thread, "start");
    expect(sawCarrier, "a virtual thread cannot see its carrier");
    expect(stepsDone == 1, "pinning does not prevent a yield");
    expect(VirtualThreads.hasYielded(thread), "a yield is not recognised");
    resume(thread, "yield");
    expect(stepsDone == 2 && submitted == null, "park does not unmount");
    LockSupport.unpark(thread);
    resume(thread, "unpark");
    expect(VirtualThreads.tryUnparkParked(thread), "a parked thread is not recognised");
    VirtualThreads.continuation(thread).run();
    expect(stepsDone == 3 && !thread.isAlive(), "a virtual thread does not end");
  }

  @SuppressWarnings("ReferenceEquality") // The engine tells its own task by identity.
  private void resume(Thread thread, String cause) {
    Runnable continuation = VirtualThreads.continuation(thread);
    expect(submitted == continuation, cause + " does not reach the scheduler");
    submitted = null;
    continuation.run();
  }

  private static void expect(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }

  @Override
  public void execute(Runnable continuation) {
    submitted = continuation;
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck") // Yielding is what is tested.
  public void run() {
    sawCarrier = carrier.equals(VirtualThreads.currentCarrier());
    VirtualThreads.pin();
    Thread.yield();
    VirtualThreads.unpin();
    stepsDone = 1;
    Thread.yield();
    stepsDone = 2;
    LockSupport.park();
    LockSupport.park();
    if (ThreadResidue.clear(Thread.currentThread())) {
      stepsDone = 3;
    }
  }
}
