package io.gmp.internal.cancel;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import org.jspecify.annotations.Nullable;

/**
 * A node of the cancel tree. The first cancel gives it a reason, which its descendants inherit
 * unless they have their own.
 *
 * <p>A canceller walks the subtree in a loop, so a deep tree needs no stack, and it holds one lock
 * at a time. A node that has a reason accepts no new dependents, and leaves its parent's list only
 * once its own list is empty. So every node that is still to be cancelled can be reached from its
 * ancestors. Concurrent cancellers share that work, and none returns before every descendant has
 * its reason.
 */
public abstract non-sealed class CancelNode extends Dependent {
  private final SpinLock lock = new SpinLock();

  /** Under the lock. The list is a ring, in order of arrival. */
  private @Nullable Dependent first;

  /** Written once, under the lock. */
  private volatile @Nullable Object reason;

  /** Creates a node that is not yet attached. */
  protected CancelNode(@Nullable CancelNode parent) {
    super(parent);
  }

  /**
   * Called after the reason is set, perhaps several times, and by timers. Must not block or throw.
   */
  protected abstract void ended();

  /** Returns why this node was cancelled, or null if it has not been. */
  protected final @Nullable Object reason() {
    return reason;
  }

  /** Joins the tree, once. The child of a cancelled node is cancelled at once. */
  protected final void attach() {
    if (!enlist()) {
      end(inheritedReason());
    }
  }

  private Object inheritedReason() {
    return requireNonNull(requireNonNull(parent).reason);
  }

  /**
   * Cancels this node alone, and never blocks, so a timer may call it. Returns true if the node has
   * dependents; somebody must then call {@link #cancelTree}.
   */
  protected final boolean cancelNode(Object why) {
    end(why);
    if (oldestDependent() != null) {
      return true;
    }
    leave();
    return false;
  }

  /** Cancels this node and its descendants. It runs listeners, so runtime code may not call it. */
  protected final void cancelTree(Object why) {
    end(why);
    CancelNode node = this;
    int depth = 0;
    while (true) {
      Dependent oldest = node.oldestDependent();
      if (oldest instanceof CancelNode child) {
        child.end(child.inheritedReason());
        node = child;
        depth++;
      } else if (oldest instanceof Listener listener) {
        if (listener.leave()) {
          listener.cancelled();
        }
      } else {
        node.leave();
        if (depth == 0) {
          return;
        }
        node = requireNonNull(node.parent);
        depth--;
      }
    }
  }

  private void end(Object why) {
    lock.lock();
    try {
      if (reason == null) {
        reason = why;
      }
    } finally {
      lock.unlock();
    }
    ended();
  }

  private @Nullable Dependent oldestDependent() {
    lock.lock();
    try {
      return first;
    } finally {
      lock.unlock();
    }
  }

  final boolean add(Dependent dependent) {
    lock.lock();
    try {
      if (reason != null) {
        return false;
      }
      if (first == null) {
        first = dependent;
      } else {
        join(requireNonNull(first.previous), dependent);
      }
      join(dependent, first);
      return true;
    } finally {
      lock.unlock();
    }
  }

  @SuppressWarnings("ReferenceEquality")
  final boolean remove(Dependent dependent) {
    lock.lock();
    try {
      Dependent following = dependent.next;
      if (following == null) {
        return false;
      }
      join(requireNonNull(dependent.previous), following);
      if (first == dependent) {
        first = following == dependent ? null : following;
      }
      dependent.next = null;
      dependent.previous = null;
      return true;
    } finally {
      lock.unlock();
    }
  }

  private static void join(Dependent before, Dependent after) {
    before.next = after;
    after.previous = before;
  }
}
