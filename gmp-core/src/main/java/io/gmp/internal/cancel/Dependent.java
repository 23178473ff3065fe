package io.gmp.internal.cancel;

import org.jspecify.annotations.Nullable;

/** A member of a {@link CancelNode}'s list: a child node, or a {@link Listener}. */
public abstract sealed class Dependent permits CancelNode, Listener {
  /** Null for a root. */
  final @Nullable CancelNode parent;

  // Under the parent's lock, and null unless listed.
  @Nullable Dependent next;
  @Nullable Dependent previous;

  Dependent(@Nullable CancelNode parent) {
    this.parent = parent;
  }

  /** Joins the parent's list; returns false, and does not, if the parent is already cancelled. */
  final boolean enlist() {
    return parent == null || parent.add(this);
  }

  /** Leaves the parent's list; returns false if it was not there. */
  final boolean leave() {
    return parent != null && parent.remove(this);
  }
}
