package io.gmp;

import io.gmp.internal.Failures;

/**
 * The code of a goroutine. Unlike a {@link Runnable}, it may throw checked exceptions, so a lambda
 * can make blocking calls without a {@code try}.
 */
@FunctionalInterface
public interface Body extends Runnable {
  /**
   * Runs the code.
   *
   * @throws Exception if it fails
   */
  void execute() throws Exception;

  /**
   * Runs the code for a caller that knows only {@link Runnable}. A checked exception becomes the
   * cause of a {@link java.util.concurrent.CompletionException}; after an interrupt, the flag is
   * set again.
   */
  @Override
  @SuppressWarnings("FunctionalInterfaceMethodChanged") // It only translates exceptions.
  default void run() {
    try {
      execute();
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw Failures.unchecked(e);
    }
  }
}
