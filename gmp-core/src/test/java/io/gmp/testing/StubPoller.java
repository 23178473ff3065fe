package io.gmp.testing;

import io.gmp.internal.poll.Poller;

/** A poller that has no waiters and does nothing. A test overrides what it is about. */
public class StubPoller implements Poller {
  @Override
  public boolean hasWaiters() {
    return false;
  }

  @Override
  public void poll(long timeoutMillis) {}

  @Override
  public void wakeup() {}

  @Override
  public void close() {}
}
