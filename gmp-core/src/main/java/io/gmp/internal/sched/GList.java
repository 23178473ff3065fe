package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A FIFO of goroutines, linked through themselves so that it never allocates. Not thread-safe. */
final class GList {
  private @Nullable G head;
  private @Nullable G tail;
  private int size;

  int size() {
    return size;
  }

  void add(G g) {
    addChain(g, g, 1);
  }

  /** Appends {@code count} goroutines that are linked from {@code first} to {@code last}. */
  private void addChain(G first, G last, int count) {
    if (tail == null) {
      head = first;
    } else {
      tail.link = first;
    }
    tail = last;
    size += count;
  }

  /** As {@link #addChain}, at the front. */
  void addChainFirst(G first, G last, int count) {
    last.link = head;
    head = first;
    if (tail == null) {
      tail = last;
    }
    size += count;
  }

  /** Moves all of {@code other} to the back of this list. */
  void takeAll(GList other) {
    if (other.head != null) {
      addChain(other.head, requireNonNull(other.tail), other.size);
      other.head = null;
      other.tail = null;
      other.size = 0;
    }
  }

  void copyTo(List<G> target) {
    for (G g = head; g != null; g = g.link) {
      target.add(g);
    }
  }

  @Nullable G poll() {
    G first = head;
    if (first != null) {
      head = first.link;
      first.link = null;
      if (--size == 0) {
        tail = null;
      }
    }
    return first;
  }

  /** Removes the first goroutine that is locked to its thread, if there is one. */
  @Nullable G pollThreadLocked() {
    G previous = null;
    G g = head;
    while (g != null && (g.stack == null || g.stack.lock == null)) {
      previous = g;
      g = g.link;
    }
    if (g == null || previous == null) {
      return g == null ? null : poll();
    }
    previous.link = g.link;
    g.link = null;
    if (previous.link == null) {
      tail = previous;
    }
    size--;
    return g;
  }

  /** Moves the first {@code count} goroutines, at least one, to a ring that has room for them. */
  void moveTo(RunQueue queue, int count) {
    head = queue.addChain(requireNonNull(head), count);
    size -= count;
    if (size == 0) {
      tail = null;
    }
  }
}
