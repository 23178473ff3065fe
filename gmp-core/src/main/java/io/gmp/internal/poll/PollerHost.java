package io.gmp.internal.poll;

/** The engine, as its {@link Poller} sees it. */
public interface PollerHost {
  /** Returns whether the caller runs on this engine. */
  boolean servesCaller();

  /** Must follow anything that may have turned {@link Poller#hasWaiters} true. */
  void announceWaiter();
}
