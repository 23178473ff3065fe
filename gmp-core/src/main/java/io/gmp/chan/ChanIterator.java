package io.gmp.chan;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Receives only when asked, so a loop that breaks has taken nothing that it did not see. */
final class ChanIterator<T> implements Iterator<T> {
  private final Chan<T> chan;
  private @Nullable T received;

  ChanIterator(Chan<T> chan) {
    this.chan = chan;
  }

  @Override
  public boolean hasNext() {
    if (received == null) {
      received = receive();
    }
    return received != null;
  }

  @Override
  public T next() {
    T element = received == null ? receive() : received;
    if (element == null) {
      throw new NoSuchElementException("the channel is closed and drained");
    }
    received = null;
    return element;
  }

  private @Nullable T receive() {
    try {
      return chan.receive();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      var cancelled = new CancellationException("interrupted in a loop over a channel");
      cancelled.initCause(e);
      throw cancelled;
    }
  }
}
