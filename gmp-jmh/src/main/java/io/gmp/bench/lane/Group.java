package io.gmp.bench.lane;

/**
 * One kind of work in a server, and how it is held back. A peer has no weights, so it gets a
 * semaphore or a pool of {@code threads} in their place.
 *
 * @param weight the lane's weight, or {@link #BACKGROUND}
 * @param threads how many may compute at once
 * @param maxWaiting how many may wait, beyond which one is refused
 * @param maxWaitMillis how long one may wait
 */
record Group(int weight, int threads, int maxWaiting, int maxWaitMillis) {
  static final int BACKGROUND = 0;
  static final int UNLIMITED = Integer.MAX_VALUE;

  /** Work that nothing holds back. */
  static final Group OPEN = new Group(100, UNLIMITED);

  Group(int weight, int threads) {
    this(weight, threads, UNLIMITED, UNLIMITED);
  }
}
