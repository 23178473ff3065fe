package io.gmp.stress.sample;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The smallest lock-free protocol. Its tests and twins check the harness, and are models to copy.
 */
final class Tickets {
  private final AtomicInteger next = new AtomicInteger();

  int take() {
    return next.getAndIncrement();
  }
}
