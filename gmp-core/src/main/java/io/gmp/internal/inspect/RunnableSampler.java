package io.gmp.internal.inspect;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.Probe;
import io.gmp.internal.sched.Stack;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Times one in {@link #ONE_IN} of the stays in a run queue. A G has no room for a time, so a
 * sampled one borrows the slot that its id selects, or is passed over if that is taken. Queueing
 * the G publishes the slot to whoever runs it.
 */
final class RunnableSampler extends Probe {
  private static final int ONE_IN = 16;
  private static final int SLOTS = 4096;
  private static final long FREE = 0;

  /** The time in a slot that is free or only just taken, so that a reader finds no old one. */
  private static final long NO_TIME = Long.MAX_VALUE;

  private final AtomicLongArray ids = new AtomicLongArray(SLOTS);
  private final AtomicLongArray times = new AtomicLongArray(SLOTS);
  private final Durations histogram;

  RunnableSampler(Durations histogram) {
    this.histogram = histogram;
    for (int slot = 0; slot < SLOTS; slot++) {
      times.setPlain(slot, NO_TIME);
    }
  }

  /** Returns the age in nanoseconds of the oldest sampled stay that has not ended, or 0. */
  long longestQueued() {
    long now = Clock.now();
    long oldest = now;
    for (int slot = 0; slot < SLOTS; slot++) {
      oldest = Math.min(oldest, times.getOpaque(slot));
    }
    return now - oldest;
  }

  @Override
  protected void spawned(G g) {
    if (!g.awaitsAdmission()) {
      readied(g);
    }
  }

  @Override
  protected void readied(G g) {
    int slot = slotOf(g);
    if (ThreadLocalRandom.current().nextInt(ONE_IN) == 0 && ids.compareAndSet(slot, FREE, g.id())) {
      times.setOpaque(slot, Clock.now());
    }
  }

  @Override
  protected void unmounted(M m, Stack stack) {
    G g = stack.goroutine();
    if (g != null && stack.requeue() != null) {
      readied(g);
    }
  }

  @Override
  protected void runs(M m, G g) {
    int slot = slotOf(g);
    if (ids.get(slot) == g.id()) {
      histogram.add(Clock.now() - times.getPlain(slot));
      times.setOpaque(slot, NO_TIME);
      ids.setRelease(slot, FREE);
    }
  }

  private static int slotOf(G g) {
    return (int) g.id() & (SLOTS - 1);
  }
}
