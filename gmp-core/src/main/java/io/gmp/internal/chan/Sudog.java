package io.gmp.internal.chan;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A waiting send or receive, under Go's name for it. A queue of them is a ring, known by its oldest
 * member, so an idle channel pays one null field for each of its two queues.
 *
 * <p>A transfer moves {@link #element} from the sender's sudog or into the receiver's, and a close
 * leaves it alone. So a woken sender that still has its element, like a woken receiver that has
 * none, knows that the channel was closed.
 */
abstract class Sudog {
  @Nullable Object element;

  // Under the channel's lock; null while in no queue, but see chainBefore.
  private @Nullable Sudog next;
  private @Nullable Sudog previous;

  /** Called under the lock by whoever took this from its queue. If true, the caller wakes it. */
  abstract boolean claim();

  /** Ends the wait. The caller has claimed it, and holds no lock. */
  abstract void wake();

  final @Nullable Object takeElement() {
    Object taken = element;
    element = null;
    return taken;
  }

  final boolean isQueued() {
    return next != null;
  }

  /**
   * Links claimed sudogs through their unused queue field, so that a close allocates nothing and
   * cannot fail.
   */
  final Sudog chainBefore(@Nullable Sudog rest) {
    previous = rest;
    return this;
  }

  static void wakeChain(@Nullable Sudog first) {
    Sudog sudog = first;
    while (sudog != null) {
      Sudog following = sudog.previous;
      sudog.previous = null;
      sudog.wake();
      sudog = following;
    }
  }

  /** Joins the back of a queue, and returns the queue. */
  final Sudog joinQueue(@Nullable Sudog oldest) {
    if (oldest == null) {
      next = this;
      previous = this;
      return this;
    }
    Sudog newest = requireNonNull(oldest.previous);
    next = oldest;
    previous = newest;
    newest.next = this;
    oldest.previous = this;
    return oldest;
  }

  /** Leaves a queue, and returns what is left of it. */
  @SuppressWarnings("ReferenceEquality")
  final @Nullable Sudog leaveQueue(@Nullable Sudog oldest) {
    Sudog after = requireNonNull(next);
    Sudog before = requireNonNull(previous);
    next = null;
    previous = null;
    if (after == this) {
      return null;
    }
    before.next = after;
    after.previous = before;
    return oldest == this ? after : oldest;
  }
}
