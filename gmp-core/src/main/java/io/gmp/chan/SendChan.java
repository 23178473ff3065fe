package io.gmp.chan;

import io.gmp.Call;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of a {@link Chan}, like {@code chan<- T}. Closing it in a {@code try} block ends
 * the receivers' loops however the sender ends.
 *
 * {@snippet :
 * void count(SendChan<Integer> out) throws InterruptedException {
 *   try (out) {
 *     for (int i = 0; i < 10; i++) out.send(i);
 *   }
 * }
 * }
 *
 * @param <T> the element
 */
public sealed interface SendChan<T> extends AutoCloseable permits Chan, SendOnly {
  /**
   * Waits until a receiver or the buffer takes the element, like {@code c <- v}.
   *
   * @param element not null
   * @throws ClosedChanException if the channel is closed, or closes during the wait
   * @throws InterruptedException if the caller is interrupted first; the element was not sent
   */
  void send(T element) throws InterruptedException;

  /**
   * Sends only if that needs no wait, like a {@code select} with a {@code default}.
   *
   * @param element not null
   * @return whether it was sent, and if not why
   */
  Sent trySend(T element);

  /**
   * Sends, with a time limit.
   *
   * @param element not null
   * @param timeout the longest to wait
   * @return whether it was sent, and if not why
   * @throws InterruptedException if the caller is interrupted first; the element was not sent
   */
  Sent trySend(T element, Duration timeout) throws InterruptedException;

  /**
   * Returns a clause for {@link Select#select}, like {@code case c <- v}.
   *
   * @param <R> the select's result
   * @param <X> what the handler throws
   * @param element not null
   * @param handler runs once the element is sent
   * @return the clause, which sends nothing until it is chosen
   */
  default <R extends @Nullable Object, X extends Exception> Clause<R, X> onSend(
      T element, Call<? extends R, X> handler) {
    return Clause.sending(this, element, handler);
  }

  /**
   * Says that nothing more will be sent. Buffered elements can still be received; waiting senders
   * fail.
   *
   * @throws ClosedChanException if the channel is already closed
   */
  @Override
  void close();

  /** {@return the number of buffered elements, like {@code len}} */
  int size();

  /** {@return how many elements the buffer may hold, like {@code cap}} */
  int capacity();
}
