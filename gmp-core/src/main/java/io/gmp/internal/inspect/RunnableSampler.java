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

  private final AtomicLongArray ids = new AtomicLongArray(SLOTS);
  private final long[] times = new long[SLOTS];
  private final Durations histogram;

  RunnableSampler(Durations histogram) {
    this.histogram = histogram;
  }

  @Override
  protected void spawned(G g) {
    readied(g);
  }

  @Override
  protected void readied(G g) {
    int slot = slotOf(g);
    if (ThreadLocalRandom.current().nextInt(ONE_IN) == 0 && ids.compareAndSet(slot, FREE, g.id())) {
      times[slot] = Clock.now();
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
      histogram.add(Clock.now() - times[slot]);
      ids.setRelease(slot, FREE);
    }
  }

  private static int slotOf(G g) {
    return (int) g.id() & (SLOTS - 1);
  }
}
