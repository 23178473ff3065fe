package io.gmp.chan;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hides a channel's sending side. */
record ReceiveOnly<T>(Chan<T> chan) implements ReceiveChan<T> {
  @Override
  public @Nullable T receive() throws InterruptedException {
    return chan.receive();
  }

  @Override
  public Received<T> tryReceive() {
    return chan.tryReceive();
  }

  @Override
  public Received<T> tryReceive(Duration timeout) throws InterruptedException {
    return chan.tryReceive(timeout);
  }

  @Override
  public List<T> receiveBatch(int max, Duration linger) throws InterruptedException {
    return chan.receiveBatch(max, linger);
  }

  @Override
  public Iterator<T> iterator() {
    return chan.iterator();
  }

  @Override
  public int size() {
    return chan.size();
  }

  @Override
  public int capacity() {
    return chan.capacity();
  }
}
