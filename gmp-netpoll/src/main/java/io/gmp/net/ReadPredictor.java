package io.gmp.net;

/**
 * Decides when a read may wait for the poller without trying the socket first.
 *
 * <p>In a quick exchange of requests and replies that first attempt finds nothing, and is a third
 * of all system calls. But if bytes have arrived, skipping it leaves them until the next poll,
 * which is far off while the Ps are busy. So it is skipped only if all of these hold:
 *
 * <ul>
 *   <li>The socket was empty within the last 50 microseconds. Older bytes are therefore always read
 *       at once, and younger ones fare as if the network had been that much slower.
 *   <li>The connection has written since, so the peer has probably been waiting for that.
 *   <li>Each of the last 8 reads had to wait, and for less than 5 ms. One late poll ends skipping.
 *   <li>It is not an 8th read. Those always try, to find out whether the guess still holds.
 * </ul>
 *
 * <p>The input's call lock guards it. Times are in nanoseconds.
 */
final class ReadPredictor {
  private static final long FRESH_NANOS = 50_000;
  private static final long QUICK_NANOS = 5_000_000;
  private static final int PERIOD = 8;

  /** How many reads in a row have waited briefly and then emptied the socket. */
  private long streak;

  private long emptyAt;

  /** Writers set it without the lock. Either stale value is safe, since it is only a hint. */
  private boolean wrote;

  boolean shouldWaitFirst(long now) {
    return wrote && streak >= PERIOD && streak % PERIOD != 0 && now - emptyAt < FRESH_NANOS;
  }

  void recordWrite() {
    wrote = true;
  }

  /** Records a read that needed no wait. */
  void recordImmediateRead() {
    streak = 0;
  }

  /** Records a read that began at {@code start} and made its last attempt after {@code woken}. */
  void recordWaitedRead(long start, long woken, boolean emptied) {
    streak = emptied && woken - start < QUICK_NANOS ? streak + 1 : 0;
    emptyAt = woken;
    wrote = false;
  }
}
