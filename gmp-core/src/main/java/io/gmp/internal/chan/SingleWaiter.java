package io.gmp.internal.chan;

import io.gmp.internal.wait.Waiter;

/** A send or receive outside a select. Each thread reuses one, so a wait allocates nothing. */
final class SingleWaiter extends Sudog {
  final Waiter waiter;

  /** Which of the channel's two queues this waits in. */
  boolean sends;

  private SingleWaiter(Waiter waiter) {
    this.waiter = waiter;
  }

  /** Returns the calling thread's, ready to be queued. */
  static SingleWaiter current() {
    Waiter waiter = Waiter.current();
    if (waiter.attachment instanceof SingleWaiter cached) {
      return cached;
    }
    SingleWaiter created = new SingleWaiter(waiter);
    waiter.attachment = created;
    return created;
  }

  /** It is in one queue only, so whoever took it from there has no rival. */
  @Override
  boolean claim() {
    return true;
  }

  @Override
  void wake() {
    waiter.wake();
  }
}
