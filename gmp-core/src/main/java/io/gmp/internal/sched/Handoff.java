package io.gmp.internal.sched;

/** Passes a P on when its M cannot use it, and finds that M a P when it is back. */
final class Handoff {
  private final Engine engine;

  Handoff(Engine engine) {
    this.engine = engine;
  }

  /** Go's handoffp: starts an M for a P that the caller owns, or idles the P. */
  void handOff(P p) {
    p.handOffs++;
    p.queue.sweep();
    if (p.queue.isEmpty() || !engine.idle.startM(p)) {
      shelve(p);
    }
  }

  /** Idles a P that no M will run, leaving its work to the others. */
  void shelve(P p) {
    p.queue.spillAll(); // Even if it is empty: a thief may have emptied it since the last sweep.
    engine.idle.putP(p);
    engine.idle.recheck();
  }

  /** Hands off the P of the calling goroutine's M, if it has one. */
  void giveUpP(M m) {
    if (!engine.isSimulated() && m.guard.enter() != Guard.LOST) {
      P p = m.release();
      engine.probes.lostP(m, p);
      handOff(p);
      FlightEvents.handedOff(m, p, null);
    }
  }

  /** Returns whether anything would run on {@code p} if its goroutine stood aside. */
  boolean workWaitsFor(P p) {
    return !p.queue.isEmpty() || engine.hasSharedWork() || Timers.isDue(p);
  }

  /**
   * Go's exitsyscall, for an M that has lost its P. It tries its former P, if that is idle or its
   * new holder is in a system call too, and then any idle P.
   *
   * @return true if the M has a P again, and is inside the runtime
   */
  boolean reacquire(M m) {
    P p = engine.idle.takeP(m.p, true);
    if (p == null) {
      M holder = m.p.m;
      if (holder == null || !Syscall.isAnnounced(holder) || !m.p.retakeFrom(holder)) {
        return false;
      }
      p = m.p;
    }
    m.acquire(p);
    return true;
  }
}
