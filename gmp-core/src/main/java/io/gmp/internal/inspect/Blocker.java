package io.gmp.internal.inspect;

import org.jspecify.annotations.Nullable;

/**
 * The JDK lock, monitor or other object that a goroutine waits for. It keeps nothing alive.
 *
 * @param type a class of {@code java.util.concurrent} by its simple name, any other by its full one
 * @param owner null if the object has none, or it could not be found
 */
public record Blocker(String type, @Nullable Owner owner) {
  /**
   * Who holds a lock.
   *
   * @param goroutineId 0 unless it is a goroutine of the same scheduler
   * @param ended whether the thread, or the last goroutine on it, ended without unlocking
   */
  public record Owner(long goroutineId, long threadId, String name, boolean ended) {}
}
