package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Every live stack, for close and for dumps. Goroutines are not listed: a spawn would pay for it.
 * During a leak check a stack may be listed weakly instead, as a {@link Suspect}.
 */
final class StackRegistry {
  private static final int SHARDS = 16;

  // In place of an index.
  private static final int SUSPECTED = -1;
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

  /** Lists {@code stack} only through {@code suspect}, until {@link #restoreSuspects}. */
  void weaken(Stack stack, Suspect suspect) {
    shardOf(stack).weaken(stack, suspect);
  }

  /** Lists the suspects that are still alive as before, and forgets the others. */
  void restoreSuspects() {
    for (Shard shard : shards) {
      shard.restoreSuspects();
    }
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
    private List<Suspect> suspects = new ArrayList<>();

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

    void weaken(Stack stack, Suspect suspect) {
      lock();
      try {
        if (stack.registryIndex >= 0) {
          suspects.add(suspect);
          vacate(stack.registryIndex);
          stack.registryIndex = SUSPECTED;
        }
      } finally {
        unlock();
      }
    }

    void restoreSuspects() {
      lock();
      try {
        for (Suspect suspect : suspects) {
          Stack stack = suspect.survivor();
          if (stack != null && stack.registryIndex == SUSPECTED) {
            append(stack);
          }
        }
        suspects = new ArrayList<>();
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
        for (Suspect suspect : suspects) {
          Stack stack = suspect.survivor();
          if (stack != null && stack.registryIndex == SUSPECTED) {
            target.add(stack);
          }
        }
      } finally {
        unlock();
      }
    }
  }
}
