package io.gmp.internal.inspect.web;

import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.sched.Clock;

/**
 * Tells how long the oldest queued goroutine has waited, at least. The sampler knows only a few of
 * those that were queued since it started. But while no P dispatches, whatever was queued still is,
 * so a complete stall shows without it.
 */
final class QueueAge {
  private final Inspector inspector;

  private boolean stalled;
  private long activity;
  private long since;

  QueueAge(Inspector inspector) {
    this.inspector = inspector;
  }

  /** Returns nanoseconds. A stall counts from the first call that saw it. */
  synchronized long read(int queued) {
    long now = Clock.now();
    long current = inspector.activity();
    if (!stalled || current != activity) {
      activity = current;
      since = now;
    }
    stalled = queued > 0;
    return stalled ? Math.max(now - since, inspector.longestQueued()) : 0;
  }
}
