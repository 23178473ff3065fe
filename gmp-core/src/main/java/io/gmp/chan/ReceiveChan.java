package io.gmp.chan;

import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.CancellationException;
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
