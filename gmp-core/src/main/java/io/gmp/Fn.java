package io.gmp;

import org.jspecify.annotations.Nullable;

/**
 * A function that may throw checked exceptions, for {@link Parallel#map}.
 *
 * @param <T> the argument
 * @param <R> the result
 */
@FunctionalInterface
public interface Fn<T extends @Nullable Object, R extends @Nullable Object> {
  /**
   * Computes the result.
   *
   * @param argument an element of the input
   * @return the result
   * @throws Exception if it fails
   */
  R apply(T argument) throws Exception;
}
