package io.gmp.internal.sched;

import io.gmp.internal.concurrent.SpinLock;
import org.jspecify.annotations.Nullable;

/**
 * Work that starts only on a P that would otherwise go idle, and that its owner can take back until
 * then. An offer is no goroutine until it is taken, and it causes no preemption and no retake.
 *
 * <p>Each P has a shelf of offers, oldest first. The shelf's lock decides between taking and
 * withdrawing. An offer is published as {@link Idle} asks, so none waits while a P is idle,
 * whatever its owner is doing by then. The owner must outlive it, and so keeps the engine running.
 */
public final class Offers {
  /**
   * How long an offer is left for its owner to take back. A short piece costs more to move than to
   * run.
   */
  static final long GRACE_NANOS = 2_000;

  /** A goroutine that may never be needed. */
  public abstract static class Offer extends G {
    private @Nullable Shelf shelf;

    // Under the shelf's lock.
    private @Nullable Offer older;
    private @Nullable Offer newer;
    private boolean listed;

    /** Creates an offer that is on no shelf. */
    protected Offer() {}

    /** Returns whether the offer was still there, in which case it will never run. */
    public final boolean withdraw() {
      return shelf != null && shelf.remove(this);
    }

    /** Tells the owner that the offer is about to run. Runtime code, as {@link G#finished} is. */
    protected abstract void taken();
  }

  private final GoroutineCount goroutines;
  private final Probes probes;
  private final Lanes lanes;
  private final LaneShelves laneShelves;
  private final Shelf[] shelves = new Shelf[Runtime.getRuntime().availableProcessors()];

  Offers(Engine engine) {
    goroutines = engine.goroutines;
    probes = engine.probes;
    lanes = engine.lanes;
    laneShelves = new LaneShelves(lanes.chooser);
    for (int i = 0; i < shelves.length; i++) {
      shelves[i] = new Shelf();
    }
  }

  /** Shelves an offer of the calling goroutine, which belongs to this engine. */
  public void offer(Offer offer) {
    M m = M.current();
    G owner = G.current();
    if (m == null || owner == null) {
      throw new IllegalStateException("only a goroutine can offer work");
    }
    offer.parentId = owner.id;
    offerOn(m, offer);
  }

  void offerOn(M m, Offer offer) {
    shelve(offer, m.p);
    m.engine.idle.wakeP();
  }

  private void shelve(Offer offer, P p) {
    LaneShelves.Shelf lanesOwn = Lanes.armed() ? lanes.queuing(offer).shelf : null;
    if (lanesOwn == null) {
      shelves[p.id % shelves.length].add(offer);
    } else {
      laneShelves.add(lanesOwn, offer);
    }
  }

  /** Takes an offer and counts it as spawned. The caller owns {@code p}, and is a spinner. */
  @Nullable G poll(P p) {
    for (int i = 0; i < shelves.length; i++) {
      G g = takeOldest(shelves[(p.id + i) % shelves.length], p);
      if (g != null) {
        return g;
      }
    }
    Shelf lanesOwn = Lanes.armed() ? laneShelves.firstOpen() : null;
    return lanesOwn == null ? null : takeOldest(lanesOwn, p);
  }

  private @Nullable G takeOldest(Shelf shelf, P p) {
    Offer oldest = shelf.oldest;
    if (oldest == null) {
      return null;
    }
    Clock.spinFor(GRACE_NANOS);
    if (Lanes.armed() && !lanes.chooser.tryServe(p, lanes.queuing(oldest))) {
      return null;
    }
    if (oldest.equals(shelf.oldest) && shelf.remove(oldest)) {
      if (Lanes.armed()) {
        lanes.enrol(oldest);
      }
      goroutines.admit(oldest, p.counts);
      if (Probes.armed()) {
        probes.spawned(oldest);
      }
      oldest.taken();
      return oldest;
    }
    p.leaveLane(); // The caller is a spinner, and so will look for what that makes room for.
    return null;
  }

  /** Returns whether no offer is there that an idle P could start. */
  boolean isEmpty() {
    for (Shelf shelf : shelves) {
      if (shelf.oldest != null) {
        return false;
      }
    }
    return !Lanes.armed() || laneShelves.firstOpen() == null;
  }

  @SuppressWarnings("unused")
  static class Shelf extends SpinLock {
    // Two Ps' shelves must not share a cache line.
    private long pad0;
    private long pad1;
    private long pad2;
    private long pad3;
    private long pad4;
    private long pad5;
    private long pad6;
    private long pad7;

    /** Written under the lock. The spinner that takes it starts another if more are left. */
    volatile @Nullable Offer oldest;

    private @Nullable Offer newest;

    void add(Offer offer) {
      offer.shelf = this;
      lock();
      try {
        offer.listed = true;
        offer.older = newest;
        if (newest == null) {
          oldest = offer;
        } else {
          newest.newer = offer;
        }
        newest = offer;
      } finally {
        unlock();
      }
    }

    boolean remove(Offer offer) {
      lock();
      try {
        if (!offer.listed) {
          return false;
        }
        unlink(offer);
        return true;
      } finally {
        unlock();
      }
    }

    private void unlink(Offer offer) {
      Offer older = offer.older;
      Offer newer = offer.newer;
      if (older == null) {
        oldest = newer;
      } else {
        older.newer = newer;
      }
      if (newer == null) {
        newest = older;
      } else {
        newer.older = older;
      }
      offer.older = null;
      offer.newer = null;
      offer.listed = false;
    }
  }
}
