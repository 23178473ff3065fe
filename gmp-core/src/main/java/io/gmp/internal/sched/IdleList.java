package io.gmp.internal.sched;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The idle Ps or the idle Ms, most recently used first. Each brings its own node, so adding and
 * removing take constant time and allocate nothing. Not thread-safe.
 */
final class IdleList<T> {
  /** One member's place. */
  static final class Node<T> {
    private final T member;
    private @Nullable Node<T> newer;
    private @Nullable Node<T> older;
    private boolean listed;

    Node(T member) {
      this.member = member;
    }
  }

  private @Nullable Node<T> newest;
  private int size;

  int size() {
    return size;
  }

  /** Returns the member that was added last, if any. */
  @Nullable T newest() {
    return newest == null ? null : newest.member;
  }

  void add(Node<T> node) {
    assert !node.listed : "listed twice";
    node.listed = true;
    node.older = newest;
    if (newest != null) {
      newest.newer = node;
    }
    newest = node;
    size++;
  }

  /** Returns false if the node was not listed. */
  boolean remove(Node<T> node) {
    if (!node.listed) {
      return false;
    }
    if (node.newer == null) {
      newest = node.older;
    } else {
      node.newer.older = node.older;
    }
    if (node.older != null) {
      node.older.newer = node.newer;
    }
    node.newer = null;
    node.older = null;
    node.listed = false;
    size--;
    return true;
  }

  List<T> copy() {
    List<T> members = new ArrayList<>(size);
    for (Node<T> node = newest; node != null; node = node.older) {
      members.add(node.member);
    }
    return members;
  }
}
