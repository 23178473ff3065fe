package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import java.util.Queue;
import java.util.concurrent.atomic.AtomicReference;
import org.jctools.queues.atomic.MpmcAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/** The free stacks that no P's cache has room for. Beyond its own bound, stacks retire. */
final class SpareStacks {
  private static final int CAPACITY = 1 << 14;

  /** Made on first use, since most schedulers never need it. */
  private final AtomicReference<@Nullable Queue<Stack>> queue = new AtomicReference<>();

  /** Keeps {@code stack} or retires it. The caller must be a platform thread. */
  void add(Stack stack) {
    if (queue.get() == null) {
      queue.compareAndSet(null, new MpmcAtomicArrayQueue<>(CAPACITY));
    }
    if (!requireNonNull(queue.get()).offer(stack)) {
      stack.retire();
    }
  }

  @Nullable Stack poll() {
    Queue<Stack> spare = queue.get();
    return spare == null ? null : spare.poll();
  }

  int size() {
    Queue<Stack> spare = queue.get();
    return spare == null ? 0 : spare.size();
  }

  /** Retires up to {@code count} of the oldest. The caller must be a platform thread. */
  void retire(int count) {
    for (int i = 0; i < count; i++) {
      Stack stack = poll();
      if (stack == null) {
        return;
      }
      stack.retire();
    }
  }
}
