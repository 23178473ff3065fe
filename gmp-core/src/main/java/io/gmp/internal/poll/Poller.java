package io.gmp.internal.poll;

/** A source of I/O readiness for one engine. It has no thread: the engine's own threads poll it. */
public interface Poller {
  /** The timeout of a poll that waits until something happens. */
  long FOREVER = -1;

  /** Returns whether a poll may have anything to do, as it does while anybody waits. Cheap. */
  boolean hasWaiters();

  /**
   * Unparks those whose I/O is ready, waiting for one at most {@code timeoutMillis}, which may be
   * 0. One thread at a time calls this, and cannot unmount. It must not throw or run user code.
   */
  void poll(long timeoutMillis);

  /**
   * Returns how many reports of the latest poll were repeats: an earlier poll woke their waiters,
   * who have yet to run. For the thread that made that poll.
   */
  default int repeats() {
    return 0;
  }

  /** Ends the poll in progress, or else the next. Must not unmount its caller. */
  void wakeup();

  /** Makes a blocking poll also end while {@code descriptor} is readable; false if it cannot. */
  default boolean alsoWaitFor(int descriptor) {
    return false;
  }

  /** Releases everything, and wakes whoever still waits. No poll follows. */
  void close();
}
