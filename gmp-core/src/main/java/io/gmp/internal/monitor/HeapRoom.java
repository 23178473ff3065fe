package io.gmp.internal.monitor;

/**
 * Slows the growth of overruns while the heap is short, which it is once a third of the recent room
 * has gone. Garbage counts too, since nothing tells it apart. A false alarm costs little: the
 * overruns may keep the number that they reached while there was room.
 */
final class HeapRoom {
  // The time between two overruns beyond that number. It doubles with each.
  private static final long MIN_PAUSE_NANOS = 250_000_000;
  private static final long MAX_PAUSE_NANOS = 4_000_000_000L;

  /** How long a sample of the room counts as recent, at least. */
  private static final long WINDOW_NANOS = 30_000_000_000L;

  private final Runtime runtime = Runtime.getRuntime();
  private long mostFreeLastWindow;
  private long mostFreeThisWindow;
  private long windowEnd;
  private int mostOverrunsWithRoom;
  private boolean isShort;
  private long pauseNanos = MIN_PAUSE_NANOS;
  private long lastOverrunAt;

  /** Forgets all, when nothing has overrun for a while. */
  void reset() {
    mostFreeLastWindow = 0;
    mostFreeThisWindow = 0;
    mostOverrunsWithRoom = 0;
    isShort = false;
  }

  void sample(long now, int overruns) {
    if (now >= windowEnd) {
      windowEnd = now + WINDOW_NANOS;
      mostFreeLastWindow = mostFreeThisWindow;
      mostFreeThisWindow = 0;
    }
    long free = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
    mostFreeThisWindow = Math.max(mostFreeThisWindow, free);
    long room = Math.max(mostFreeLastWindow, mostFreeThisWindow);
    isShort = free < room - room / 3;
    if (!isShort) {
      mostOverrunsWithRoom = Math.max(mostOverrunsWithRoom, overruns);
    }
  }

  /** Returns whether one more than {@code overruns} may overrun. */
  boolean allowsOverrun(int overruns, long now) {
    return !isTrickling(overruns) || now - lastOverrunAt >= pauseNanos;
  }

  /** Records that one more than {@code overruns} does. */
  void overran(int overruns, long now) {
    lastOverrunAt = now;
    pauseNanos =
        isTrickling(overruns) ? Math.min(2 * pauseNanos, MAX_PAUSE_NANOS) : MIN_PAUSE_NANOS;
  }

  private boolean isTrickling(int overruns) {
    return isShort && overruns >= mostOverrunsWithRoom;
  }
}
