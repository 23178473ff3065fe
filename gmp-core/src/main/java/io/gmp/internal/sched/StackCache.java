package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.Padded;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A P's free stacks, most recently used first. Go calls it gfree. For the P's owner only. */
final class StackCache extends Padded {
  private static final int CAPACITY = 64;

  private final @Nullable Stack[] stacks = new Stack[CAPACITY];
  private final SpareStacks shared;
  private int size;

  StackCache(SpareStacks shared) {
    this.shared = shared;
  }

  /** Any thread, racily. */
  int size() {
    return size;
  }

  boolean offer(Stack stack) {
    if (size == CAPACITY) {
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
}
