package io.gmp.internal.sched;

import io.gmp.internal.observation.Durations;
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

  private final AtomicLongArray ids = new AtomicLongArray(SLOTS);
  private final long[] times = new long[SLOTS];
  private final Durations histogram;

  RunnableSampler(Durations histogram) {
    this.histogram = histogram;
  }

  @Override
  void spawned(G g) {
    readied(g);
  }

  @Override
  void readied(G g) {
    int slot = slotOf(g);
    if (ThreadLocalRandom.current().nextInt(ONE_IN) == 0 && ids.compareAndSet(slot, FREE, g.id)) {
      times[slot] = Clock.now();
    }
  }

  @Override
  void unmounted(M m, Stack stack) {
    G g = stack.g;
    if (g != null && stack.requeue != null) {
      readied(g);
    }
  }

  @Override
  void runs(M m, G g) {
    int slot = slotOf(g);
    if (ids.get(slot) == g.id) {
      histogram.add(Clock.now() - times[slot]);
      ids.setRelease(slot, FREE);
    }
  }

  private static int slotOf(G g) {
    return (int) g.id & (SLOTS - 1);
  }
}
