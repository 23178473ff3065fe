package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Every live stack, for close and for dumps. Goroutines are not listed: a spawn would pay for it.
 */
final class StackRegistry {
  private static final int SHARDS = 16;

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

  private Shard shardOf(Stack stack) {
    return shards[(int) stack.thread.threadId() & (SHARDS - 1)];
  }

  List<Stack> snapshot() {
    List<Stack> all = new ArrayList<>();
    for (Shard shard : shards) {
      shard.copyTo(all);
    }
    return all;
  }

  private static final class Shard extends SpinLock {
    private static final int MIN_CAPACITY = 16;

    private @Nullable Stack[] stacks = new Stack[MIN_CAPACITY];
    private int size;

    void add(Stack stack) {
      lock();
      try {
        if (size == stacks.length) {
          stacks = Arrays.copyOf(stacks, size * 2);
        }
        stack.registryIndex = size;
        stacks[size++] = stack;
      } finally {
        unlock();
      }
    }

    void remove(Stack stack) {
      lock();
      try {
        Stack last = requireNonNull(stacks[--size]);
        last.registryIndex = stack.registryIndex;
        stacks[stack.registryIndex] = last;
        stacks[size] = null;
        if (size < stacks.length / 4 && stacks.length > MIN_CAPACITY) {
          stacks = Arrays.copyOf(stacks, stacks.length / 2);
        }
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
      } finally {
        unlock();
      }
    }
  }
}
