package io.gmp.chan;

/**
 * How {@link ReceiveChan#tryReceive} ended.
 *
 * {@snippet :
 * if (jobs.tryReceive() instanceof Received.Value(var job)) handle(job);
 * }
 *
 * @param <T> the element
 */
public sealed interface Received<T> {
  /**
   * An element was received.
   *
   * @param <T> the element
   * @param value the element
   */
  record Value<T>(T value) implements Received<T> {}

  /**
   * The channel is open, and had nothing to give.
   *
   * @param <T> the element
   */
  record Empty<T>() implements Received<T> {}

  /**
   * The channel is closed and drained.
   *
   * @param <T> the element
   */
  record Closed<T>() implements Received<T> {}
}
