package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.StackSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jctools.queues.atomic.MpmcAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * The free stacks that no P's {@link Cache} has room for. It is bounded in number and in bytes, and
 * beyond either stacks retire.
 */
public final class StackPool {
  private static final int CAPACITY = 1 << 14;
  private static final long MAX_BYTES = 16 << 20;

  /** A stack whose frames have ever needed more than this is not kept at all. */
  private static final long MAX_STACK_BYTES = 32 << 10;

  private final AtomicLong bytes = new AtomicLong();

  /** Made on first use, since most schedulers never need it. */
  private final AtomicReference<@Nullable Queue<Stack>> queue = new AtomicReference<>();

  private final SpinLock orphansLock = new SpinLock();

  /** The stacks of retired Ps. A goroutine may have put them here, and it cannot retire a stack. */
  private final List<Stack> orphans = new ArrayList<>();

  StackPool() {}

  /** Keeps {@code stack} or retires it. The caller must be a platform thread. */
  public void add(Stack stack) {
    long size = StackSize.of(stack.thread);
    if (size > MAX_STACK_BYTES || bytes.get() + size > MAX_BYTES || !offer(stack)) {
      stack.retire();
    } else {
      bytes.addAndGet(size);
    }
  }

  private boolean offer(Stack stack) {
    try {
      if (queue.get() == null) {
        queue.compareAndSet(null, new MpmcAtomicArrayQueue<>(CAPACITY));
      }
    } catch (OutOfMemoryError e) {
      return false;
    }
    return requireNonNull(queue.get()).offer(stack);
  }

  private @Nullable Stack poll() {
    Queue<Stack> spare = queue.get();
    Stack stack = spare == null ? null : spare.poll();
    if (stack != null) {
      bytes.addAndGet(-StackSize.of(stack.thread));
    }
    return stack;
  }

  /** Returns whether no stack is kept, not even one of a retired P. */
  public boolean isEmpty() {
    orphansLock.lock();
    try {
      return orphans.isEmpty() && size() == 0;
    } finally {
      orphansLock.unlock();
    }
  }

  /** Returns about how many stacks are kept. */
  public int size() {
    Queue<Stack> spare = queue.get();
    return spare == null ? 0 : spare.size();
  }

  /** Retires up to {@code count} of the oldest. The caller must be a platform thread. */
  public void retire(int count) {
    for (int i = 0; i < count; i++) {
      Stack stack = poll();
      if (stack == null) {
        return;
      }
      stack.retire();
    }
  }

  /** Moves the stacks that retired Ps had cached to {@code target}. */
  public void takeOrphans(List<Stack> target) {
    orphansLock.lock();
    try {
      target.addAll(orphans);
      orphans.clear();
    } finally {
      orphansLock.unlock();
    }
  }

  /** A P's free stacks, most recently used first; Go's gfree. For the P's owner only. */
  static final class Cache extends Padded {
    private static final int CAPACITY = 64;

    private final @Nullable Stack[] stacks = new Stack[CAPACITY];
    private final StackPool shared;
    private int size;

    Cache(StackPool shared) {
      this.shared = shared;
    }

    /** Any thread, racily. */
    int size() {
      return size;
    }

    boolean offer(Stack stack) {
      if (size == CAPACITY || StackSize.of(stack.thread) > MAX_STACK_BYTES) {
        return false;
      }
      stacks[size++] = stack;
      return true;
    }

    @Nullable Stack poll() {
      return size == 0 ? shared.poll() : pop();
    }

    private Stack pop() {
      Stack stack = requireNonNull(stacks[--size]);
      stacks[size] = null;
      return stack;
    }

    void drainTo(List<Stack> target) {
      while (size > 0) {
        target.add(pop());
      }
    }

    /** Empties the cache of a P that retires. */
    void orphanAll() {
      shared.orphansLock.lock();
      try {
        drainTo(shared.orphans);
      } finally {
        shared.orphansLock.unlock();
      }
    }
  }
}
