package io.gmp.internal.inspect.web;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Limits the requests that may hold a thread for minutes, or memory for every goroutine. */
final class Places {
  static final int COUNT = 4;

  /** Long enough for a {@link Heartbeat} to find that its client has gone. */
  private static final long WAIT_SECONDS = 2;

  private final Semaphore free = new Semaphore(COUNT, true);

  void acquire() throws Refusal, InterruptedException {
    if (!free.tryAcquire(WAIT_SECONDS, TimeUnit.SECONDS)) {
      throw new Refusal(Reply.TOO_MANY, COUNT + " dumps, profiles or traces are in progress");
    }
  }

  void release() {
    free.release();
  }

  /** Returns whether a request waits for a place. */
  boolean areWanted() {
    return free.hasQueuedThreads();
  }
}
