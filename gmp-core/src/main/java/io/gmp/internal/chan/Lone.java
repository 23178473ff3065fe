package io.gmp.internal.chan;

import io.gmp.internal.sched.Waiter;

/** A send or receive outside a select. Each thread reuses one, so a wait allocates nothing. */
final class Lone extends Sudog {
  final Waiter waiter;

  private Lone(Waiter waiter) {
    this.waiter = waiter;
  }

  /** Returns the calling thread's, ready to be queued. */
  static Lone current() {
    Waiter waiter = Waiter.current();
    if (waiter.attachment instanceof Lone cached) {
      return cached;
    }
    Lone created = new Lone(waiter);
    waiter.attachment = created;
    return created;
  }

  /** It stands in one queue only, so taking it from there has settled the matter. */
  @Override
  boolean claim() {
    return true;
  }

  @Override
  void wake() {
    waiter.wake();
  }
}
