package io.gmp;

/** Receives what escapes a goroutine's body. See {@link Scheduler.Builder#onPanic}. */
@FunctionalInterface
public interface PanicHandler {
  /**
   * Called in the goroutine that failed, before it counts as finished. What this throws is logged.
   *
   * @param goroutine the goroutine
   * @param failure what its body threw
   */
  void panicked(Goroutine goroutine, Throwable failure);
}
