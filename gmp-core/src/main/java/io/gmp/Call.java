package io.gmp;

import org.jspecify.annotations.Nullable;

/**
 * A call that may block, and whose checked exception the compiler keeps track of.
 *
 * @param <T> the result
 * @param <X> what it throws besides {@link InterruptedException}
 */
@FunctionalInterface
public interface Call<T extends @Nullable Object, X extends Exception> {
  /**
   * Makes the call.
   *
   * @return the result
   * @throws X if the call fails
   * @throws InterruptedException if the call is interrupted
   */
  T call() throws X, InterruptedException;
}
