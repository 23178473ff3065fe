package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Every live stack, for close and for dumps. Goroutines are not listed: a spawn would pay for it.
 * During a leak check a stack may be listed weakly instead, as a {@link WeakStack}.
 */
public final class StackRegistry {
  private static final int SHARDS = 16;

  // In place of an index.
  private static final int WEAK = -1;
  private static final int REMOVED = -2;

  private final Shard[] shards = new Shard[SHARDS];

  StackRegistry() {
    for (int i = 0; i < SHARDS; i++) {
      shards[i] = new Shard();
    }
  }

  void add(Stack stack) {
    shardOf(stack).add(stack);
  }

  void remove(Stack stack) {
    shardOf(stack).remove(stack);
  }

  /** Lists {@code stack} only through {@code weak}, until {@link #restoreWeak}. */
  public void listWeakly(Stack stack, WeakStack weak) {
    shardOf(stack).weaken(stack, weak);
  }

  /** Lists the weakly listed stacks that are still alive as before, and forgets the others. */
  public void restoreWeak() {
    for (Shard shard : shards) {
      shard.restoreWeak();
    }
  }

  private Shard shardOf(Stack stack) {
    return shards[(int) stack.thread.threadId() & (SHARDS - 1)];
  }

  /** Returns the stacks that are listed now. */
  public List<Stack> snapshot() {
    List<Stack> all = new ArrayList<>();
    for (Shard shard : shards) {
      shard.copyTo(all);
    }
    return all;
  }

  /**
   * A parked stack that the engine holds only weakly, so that the collector can say whether anybody
   * else could ever wake it.
   *
   * <p>A stack that runs meanwhile may end, or move on to another wait, and its collection would
   * then prove nothing about the wait that was recorded. So running makes it strongly held again:
   *
   * <pre>
   * the leak check ({@link #weaken})        the M that runs the stack next
   * 1. write Stack.weak                1. somebody's wake-up changes the stack's state
   * 2. read the state: still parked?   2. read Stack.weak, and {@link #markRan}
   * </pre>
   */
  public static final class WeakStack extends WeakReference<Stack> {
    private volatile @Nullable Stack ran;

    private WeakStack(Stack stack) {
      super(stack);
    }

    /** Returns a reference that the stack's next run makes strong, or null if it is not parked. */
    public static @Nullable WeakStack weaken(Stack stack) {
      WeakStack weak = new WeakStack(stack);
      stack.weak = weak;
      if (stack.isParked()) {
        return weak;
      }
      forget(stack);
      return null;
    }

    /** Undoes {@link #weaken}. */
    public static void forget(Stack stack) {
      stack.weak = null;
    }

    void markRan(Stack stack) {
      ran = stack;
    }

    /** Returns the stack, unless the collector has found it unreachable. */
    public @Nullable Stack survivor() {
      Stack stack = get();
      return stack != null ? stack : ran;
    }
  }

  private static final class Shard extends SpinLock {
    private static final int MIN_CAPACITY = 16;

    private @Nullable Stack[] stacks = new Stack[MIN_CAPACITY];
    private int size;
    private List<WeakStack> weakStacks = new ArrayList<>();

    void add(Stack stack) {
      lock();
      try {
        append(stack);
      } finally {
        unlock();
      }
    }

    private void append(Stack stack) {
      if (size == stacks.length) {
        stacks = Arrays.copyOf(stacks, size * 2);
      }
      stack.registryIndex = size;
      stacks[size++] = stack;
    }

    void remove(Stack stack) {
      lock();
      try {
        if (stack.registryIndex >= 0) {
          vacate(stack.registryIndex);
        }
        stack.registryIndex = REMOVED;
      } finally {
        unlock();
      }
    }

    private void vacate(int index) {
      Stack last = requireNonNull(stacks[--size]);
      last.registryIndex = index;
      stacks[index] = last;
      stacks[size] = null;
      if (size < stacks.length / 4 && stacks.length > MIN_CAPACITY) {
        stacks = Arrays.copyOf(stacks, stacks.length / 2);
      }
    }

    void weaken(Stack stack, WeakStack weak) {
      lock();
      try {
        if (stack.registryIndex >= 0) {
          weakStacks.add(weak);
          vacate(stack.registryIndex);
          stack.registryIndex = WEAK;
        }
      } finally {
        unlock();
      }
    }

    void restoreWeak() {
      lock();
      try {
        for (WeakStack weak : weakStacks) {
          Stack stack = weak.survivor();
          if (stack != null && stack.registryIndex == WEAK) {
            append(stack);
          }
        }
        weakStacks = new ArrayList<>();
      } finally {
        unlock();
      }
    }

    void copyTo(List<Stack> target) {
      lock();
      try {
        for (int i = 0; i < size; i++) {
          target.add(requireNonNull(stacks[i]));
        }
        for (WeakStack weak : weakStacks) {
          Stack stack = weak.survivor();
          if (stack != null && stack.registryIndex == WEAK) {
            target.add(stack);
          }
        }
      } finally {
        unlock();
      }
    }
  }
}
