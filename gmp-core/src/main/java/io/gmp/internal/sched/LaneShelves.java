package io.gmp.internal.sched;

import io.gmp.internal.concurrent.SpinLock;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Offers} of the lanes that can be held back. Each such lane has a shelf of its own: on
 * a P's, an offer that may not start would keep all later ones waiting.
 *
 * <p>The lanes that have offers are linked, and whoever searches unlinks those that have none. An
 * owner shelves its offer and then reads the mark; a searcher clears the mark and then reads the
 * shelf.
 */
final class LaneShelves {
  /** One lane's shelf. */
  static final class Shelf extends Offers.Shelf {
    private final LaneState lane;

    // Written under the lock of LaneShelves.
    private volatile boolean linked;
    private @Nullable Shelf next;

    Shelf(LaneState lane) {
      this.lane = lane;
    }
  }

  private final LaneChooser chooser;
  private final SpinLock lock = new SpinLock();

  /** Written under the lock, read without. */
  private volatile @Nullable Shelf first;

  LaneShelves(LaneChooser chooser) {
    this.chooser = chooser;
  }

  /** Shelves {@code offer}. The caller must then wake a P. */
  void add(Shelf shelf, Offers.Offer offer) {
    shelf.add(offer);
    if (shelf.linked) {
      return;
    }
    lock.lock();
    try {
      if (!shelf.linked) {
        shelf.next = first;
        first = shelf;
        shelf.linked = true;
      }
    } finally {
      lock.unlock();
    }
  }

  /** Returns a shelf that has an offer, and whose lane one more P may serve. */
  @Nullable Shelf firstOpen() {
    if (first == null) {
      return null;
    }
    lock.lock();
    try {
      Shelf previous = null;
      for (Shelf shelf = first; shelf != null; shelf = previous == null ? first : previous.next) {
        if (shelf.oldest == null && unmarkIfEmpty(shelf)) {
          unlink(shelf, previous);
        } else if (chooser.allows(shelf.lane)) {
          return shelf;
        } else {
          previous = shelf;
        }
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  private static boolean unmarkIfEmpty(Shelf shelf) {
    shelf.linked = false;
    shelf.linked = shelf.oldest != null;
    return !shelf.linked;
  }

  private void unlink(Shelf shelf, @Nullable Shelf previous) {
    if (previous == null) {
      first = shelf.next;
    } else {
      previous.next = shelf.next;
    }
    shelf.next = null;
  }
}
