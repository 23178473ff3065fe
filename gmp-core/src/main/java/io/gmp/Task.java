package io.gmp;

import io.gmp.chan.ReceiveChan;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The result of {@link Go#async}: a {@link Future} whose waits park only the goroutine. Cancelling
 * follows {@code Future}'s rules, so a task cancelled before it starts never runs. A task that
 * calls {@link Go#exit} fails with a {@link CancellationException}.
 *
 * @param <T> the result
 */
public sealed interface Task<T extends @Nullable Object> extends Future<T> permits TaskHandle {
  /**
   * Waits for the result. An unchecked failure is rethrown as it is, and a checked one is the cause
   * of a {@link CompletionException}. From the second call on, that shared failure ignores {@link
   * Throwable#addSuppressed}.
   *
   * @return the result
   * @throws InterruptedException if the caller is interrupted first; the task goes on
   * @throws CancellationException if the task was cancelled
   */
  T await() throws InterruptedException;

  /**
   * Returns a channel that closes when the task has a result, has failed or is cancelled, so that a
   * {@link io.gmp.chan.Select} can wait for it. {@link #await} then returns without waiting.
   *
   * @return the same channel each time
   */
  ReceiveChan<Void> done();
}
