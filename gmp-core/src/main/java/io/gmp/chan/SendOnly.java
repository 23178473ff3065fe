package io.gmp.chan;

import java.time.Duration;

/** Hides a channel's receiving side. */
record SendOnly<T>(Chan<T> chan) implements SendChan<T> {
  @Override
  public void send(T element) throws InterruptedException {
    chan.send(element);
  }

  @Override
  public Sent trySend(T element) {
    return chan.trySend(element);
  }

  @Override
  public Sent trySend(T element, Duration timeout) throws InterruptedException {
    return chan.trySend(element, timeout);
  }

  @Override
  public void close() {
    chan.close();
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
