package io.gmp.stress;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Lines two actors up. jcstress does so only once for many samples, so without this a fast actor
 * runs ahead of one that parks, and they never race.
 */
public final class Meeting {
  private static final int SPINS_BEFORE_YIELD = 1_000;
  private static final int JITTER = 12;

  private final AtomicInteger arrived = new AtomicInteger();

  /** Waits for the other actor, and then a random moment more. Each must call it equally often. */
  @SuppressWarnings("ThreadPriorityCheck")
  public void meet() {
    int both = (arrived.getAndIncrement() | 1) + 1;
    for (int spins = 0; arrived.get() < both; spins++) {
      if (spins > SPINS_BEFORE_YIELD) {
        Thread.yield();
      }
    }
    for (int i = ThreadLocalRandom.current().nextInt(JITTER); i > 0; i--) {
      Thread.onSpinWait();
    }
  }
}
