package io.gmp.lane;

import java.util.concurrent.atomic.AtomicInteger;

/** Work without a safe point, which remembers how many did it at once. */
final class Computing {
  private final AtomicInteger now = new AtomicInteger();
  private final AtomicInteger most = new AtomicInteger();

  static void burn(long micros) {
    long end = System.nanoTime() + micros * 1000;
    while (System.nanoTime() < end) {
      Thread.onSpinWait();
    }
  }

  void compute(long micros) {
    most.accumulateAndGet(now.incrementAndGet(), Math::max);
    burn(micros);
    now.decrementAndGet();
  }

  int most() {
    return most.get();
  }
}
