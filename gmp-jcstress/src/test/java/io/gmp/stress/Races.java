package io.gmp.stress;

import org.jetbrains.lincheck.Lincheck;

/** Model-checks a scenario that is written as plain code. A failed assertion or a hang fails it. */
public final class Races {
  /** Code that may wait. */
  public interface Step {
    void run() throws InterruptedException;
  }

  private static final int INTERLEAVINGS = 250;

  /** Lincheck cannot see into a lambda, and never switches at an object that it thinks private. */
  @SuppressWarnings("UnusedVariable")
  private static volatile Object shared;

  private Races() {}

  /** Runs {@code scenario} again and again, with a different interleaving each time. */
  public static void check(Step scenario) {
    Lincheck.runConcurrentTest(INTERLEAVINGS, () -> runUninterrupted(scenario));
  }

  /**
   * Runs each actor on its own thread. All that they race on must be reachable from the subject.
   */
  public static void run(Object subject, Step... actors) throws InterruptedException {
    shared = subject;
    Thread[] threads = new Thread[actors.length];
    Throwable[] failures = new Throwable[actors.length];
    for (int i = 0; i < actors.length; i++) {
      int index = i;
      threads[i] =
          new Thread(
              () -> {
                try {
                  runUninterrupted(actors[index]);
                } catch (AssertionError | RuntimeException e) {
                  failures[index] = e;
                }
              });
      threads[i].start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
    for (Throwable failure : failures) {
      if (failure != null) {
        throw new AssertionError(failure);
      }
    }
  }

  private static void runUninterrupted(Step step) {
    try {
      step.run();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
