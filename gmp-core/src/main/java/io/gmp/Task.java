package io.gmp;

import io.gmp.chan.ReceiveChan;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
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
   * As {@link #await}, with a time limit.
   *
   * @param timeout the longest to wait
   * @return the result
   * @throws TimeoutException if the time ran out; the task goes on
   * @throws InterruptedException if the caller is interrupted first; the task goes on
   * @throws CancellationException if the task was cancelled
   */
  T awaitFor(Duration timeout) throws TimeoutException, InterruptedException;

  /**
   * Returns a channel that closes when the task has a result, has failed or is cancelled, so that a
   * {@link io.gmp.chan.Select} can wait for it. {@link #await} then returns without waiting.
   *
   * @return the same channel each time
   */
  ReceiveChan<Void> done();

  /**
   * Returns a future that ends as this task does. Cancelling it cancels the task; completing it in
   * any other way, as {@code orTimeout} does, leaves the task alone.
   *
   * <p>Stages that wait for it run in a new goroutine of the task's scheduler, in the caller's
   * {@link Lane}, or on the future's default executor if that scheduler is closed. After a cancel
   * they run on the canceller.
   *
   * @return a new future each time
   */
  CompletableFuture<T> toCompletableFuture();
}
