package io.gmp.internal.jdk;

import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/** A carrier that takes one virtual thread through timed parks, to check {@link TimeoutHook}. */
final class TimeoutSelfTest extends Thread implements TimeoutHook.Carrier, Executor {
  /** Long enough that the JDK's own timer cannot end the park during the test. */
  private static final long NANOS = 600_000_000_000L;

  private final Thread sleeper = VirtualThreads.create(this, new Sleeper(), false);
  private int starts;
  private int cancels;
  private int submissions;
  private boolean wakeWhileUnmounting;
  private boolean passed;

  private TimeoutSelfTest() {
    super(null, null, "gmp-self-test", 0, false);
  }

  /** Runs the test on a thread of its own. */
  static boolean passes() throws InterruptedException {
    TimeoutSelfTest test = new TimeoutSelfTest();
    test.start();
    test.join();
    return test.passed;
  }

  @Override
  public void run() {
    try {
      passed = drive();
    } catch (RuntimeException | LinkageError differs) {
      passed = false;
    }
  }

  private boolean drive() {
    Runnable continuation = VirtualThreads.continuation(sleeper);
    sleeper.start();
    continuation.run();
    boolean parked = starts == 1 && cancels == 0 && VirtualThreads.tryUnparkTimed(sleeper);
    wakeWhileUnmounting = true;
    continuation.run();
    boolean resubmitted = starts == 2 && cancels == 1 && submissions == 2;
    sleeper.interrupt(); // Ends it, however far it has come.
    continuation.run();
    return parked && resubmitted && cancels == 2 && !sleeper.isAlive();
  }

  @Override
  public boolean startTimeout(long nanos) {
    if (nanos == NANOS && VirtualThreads.isInTimedPark(sleeper)) {
      starts++;
    }
    if (wakeWhileUnmounting) {
      LockSupport.unpark(sleeper);
    }
    return true;
  }

  @Override
  public void cancelTimeout() {
    cancels++;
  }

  @Override
  public void execute(Runnable continuation) {
    submissions++;
  }

  private static final class Sleeper implements Runnable {
    @Override
    public void run() {
      LockSupport.parkNanos(NANOS);
      LockSupport.parkNanos(NANOS);
    }
  }
}
