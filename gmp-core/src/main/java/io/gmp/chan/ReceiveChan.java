package io.gmp.chan;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of a {@link Chan}, like {@code <-chan T}. A {@code ReceiveChan<Void>} is a
 * signal: it only ever closes.
 *
 * {@snippet :
 * for (var job : jobs) handle(job); // until jobs is closed and drained
 * }
 *
 * @param <T> the element
 */
public sealed interface ReceiveChan<T> extends Iterable<T> permits Chan, ReceiveOnly {
  /**
   * Waits for an element, like {@code <-c}.
   *
   * @return the oldest element, or null once the channel is closed and drained
   * @throws InterruptedException if the caller is interrupted first; nothing was received
   */
  @Nullable T receive() throws InterruptedException;

  /**
   * Receives only if that needs no wait, like a {@code select} with a {@code default}.
   *
   * @return the element, or why there was none
   */
  Received<T> tryReceive();

  /**
   * Receives, with a time limit.
   *
   * @param timeout the longest to wait
   * @return the element, or why there was none
   * @throws InterruptedException if the caller is interrupted first; nothing was received
   */
  Received<T> tryReceive(Duration timeout) throws InterruptedException;

  /**
   * Waits for one element, and then up to {@code linger} for more. Elements that need no wait are
   * taken even after that time. A close ends the batch at once. So does an interrupt: the batch is
   * returned, and the flag stays set.
   *
   * {@snippet :
   * List<Row> batch = rows.receiveBatch(500, Duration.ofMillis(10));
   * }
   *
   * @param max the most elements to take; at least 1
   * @param linger how long to wait after the first; zero or less takes only what is there
   * @return a new list, oldest first, which is empty only once the channel is closed and drained
   * @throws InterruptedException if the caller is interrupted before the first element
   * @throws IllegalArgumentException if {@code max} is less than 1
   */
  List<T> receiveBatch(int max, Duration linger) throws InterruptedException;

  /**
   * Returns a stream that receives as {@link #iterator} does. It never reads ahead, so {@code
   * limit} and {@code findFirst} leave the rest in the channel, and {@code parallel} does not split
   * it. Closing it does not close the channel.
   *
   * @return a new stream, which ends once the channel is closed and drained
   */
  default Stream<T> stream() {
    return StreamSupport.stream(new ChanSpliterator<>(iterator()), false);
  }

  /**
   * Returns a clause for {@link Select#select}, like {@code case v := <-c}.
   *
   * @param <R> the select's result
   * @param <X> what the handler throws
   * @param handler gets what {@link #receive} would return: null once the channel is closed and
   *     drained
   * @return the clause, which receives nothing until it is chosen
   */
  default <R extends @Nullable Object, X extends Exception> Clause<R, X> onReceive(
      Clause.Handler<? super @Nullable T, ? extends R, X> handler) {
    return Clause.receiving(this, handler);
  }

  /**
   * Receives until the channel is closed and drained, like {@code range}. It is {@code hasNext}
   * that receives; if interrupted, it keeps the flag and throws {@link CancellationException}.
   */
  @Override
  Iterator<T> iterator();

  /** {@return the number of buffered elements, like {@code len}} */
  int size();

  /** {@return how many elements the buffer may hold, like {@code cap}} */
  int capacity();
}
