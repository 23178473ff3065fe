package io.gmp.sync;

import io.gmp.internal.Failures;
import io.gmp.internal.jdk.Suppression;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A result or a failure, kept for any number of readers. Its owner publishes it. */
final class Outcome<T extends @Nullable Object> {
  private @Nullable T result;
  private @Nullable Throwable failure;

  void record(Callable<? extends T> work) {
    try {
      result = work.call();
    } catch (Throwable thrown) {
      failure = thrown;
    }
  }

  /** Call before several callers get the failure, so that none adds its own exceptions to it. */
  void share() {
    if (failure != null) {
      Suppression.disable(failure);
    }
  }

  @Nullable Throwable failure() {
    return failure;
  }

  @SuppressWarnings("NullAway") // Null only if the work returned null, so T allows it.
  T get() {
    if (failure != null) {
      throw Failures.unchecked(failure);
    }
    return result;
  }
}
