package io.gmp.internal.poll;

/** The engine, as its {@link Poller} sees it. */
public interface PollerHost {

  /** Must follow anything that may have turned {@link Poller#hasWaiters} true. */
  void announceWaiter();
}
