package io.gmp.sim;

import io.gmp.internal.jdk.FutureTimeout;
import io.gmp.internal.sched.G;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The goroutines that wait for a {@code CompletableFuture} with a timeout. That timeout runs in
 * real time, so once virtual time has passed it, the run differs from any real one.
 */
final class FutureTimeouts {
  private record Wait(G g, Thread thread, Object blocker, long due) {}

  private final Queue<Wait> waits = new PriorityQueue<>(Comparator.comparingLong(Wait::due));

  /** Notes that {@code g} has begun a wait of {@code java.util.concurrent}. */
  void add(G g, long now) {
    Thread thread = SimulatedGoroutines.threadOf(g);
    Object blocker = LockSupport.getBlocker(thread);
    long left = FutureTimeout.nanosLeft(blocker);
    if (blocker != null && left < Long.MAX_VALUE - now) {
      waits.add(new Wait(g, thread, blocker, now + left));
    }
  }

  /** Returns a goroutine that still waits although its timeout lies before {@code now}, if any. */
  @SuppressWarnings("ReferenceEquality")
  @Nullable G pollOverdue(long now) {
    for (Wait wait = waits.peek(); wait != null && wait.due < now; wait = waits.peek()) {
      waits.remove();
      if (LockSupport.getBlocker(wait.thread) == wait.blocker) {
        return wait.g;
      }
    }
    return null;
  }
}
