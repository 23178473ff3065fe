package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import org.jspecify.annotations.Nullable;

/** Go's findRunnable: the order in which an M looks for work. */
final class Search {
  /** How often the global queue goes first, so that a busy ring cannot starve it. */
  private static final int GLOBAL_CHECK_TICKS = 61;

  /** About what parking and waking a thread costs; looking for less would save nothing. */
  static final long SPIN_NANOS = 10_000;

  private static final long NAP_NANOS = 50_000;

  private final Engine engine;

  Search(Engine engine) {
    this.engine = engine;
  }

  /** Blocks until there is a goroutine for {@code m}; null means that it should end. */
  @Nullable G findRunnable(M m) {
    Idle idle = engine.idle;
    while (true) {
      G g = m.guard.isLost() ? null : pollReady(m.p);
      if (g == null && !m.guard.isLost()) {
        g = lookFurther(m, m.p);
      }
      if (g != null) {
        if (m.spinning) {
          idle.stopSpinning(m);
        }
        return g;
      }
      idle.goIdle(m);
      if (!m.awaitP()) {
        return null;
      }
      g = engine.standby.await(m);
      if (g != null) {
        return g;
      }
    }
  }

  /** The quick half, which a stack also runs between two bodies. The caller owns {@code p}. */
  @Nullable G pollReady(P p) {
    if (p.sliceExpired) {
      p.fairness.endSlice();
    }
    if (p.timers.earliest() != NEVER) {
      engine.timers.fireIfDue(p);
    }
    G g = p.schedTick % GLOBAL_CHECK_TICKS == 0 ? checkShared(p) : null;
    if (g == null) {
      g = p.queue.pollNext();
      if (g != null) {
        p.nextTick++;
        p.chainTick = p.schedTick;
        return g;
      }
      g = pollQueues(p);
    }
    if (g != null) {
      p.schedTick++;
    }
    return g;
  }

  private @Nullable G checkShared(P p) {
    p.turnsPending |= !engine.preempted.isEmpty();
    return pollGlobal(p, 1);
  }

  private @Nullable G pollQueues(P p) {
    G g = p.turnsPending ? p.fairness.pollOutOfTurn() : null;
    if (g == null) {
      g = p.queue.poll();
    }
    return g != null ? g : pollGlobal(p, RunQueue.CAPACITY / 2);
  }

  @Nullable G pollGlobal(P p, int max) {
    G g = engine.standby.woken.poll();
    if (g != null) {
      return g;
    }
    g = engine.global.poll(p.queue, engine.procs.length, max);
    if (g != null && (!p.queue.isEmpty() || !engine.global.isEmpty())) {
      engine.idle.wakeP();
    }
    return g;
  }

  /** Polls the network, steals and spins. Null means that the P should go idle. */
  private @Nullable G lookFurther(M m, P p) {
    long giveUpAt = Clock.now() + SPIN_NANOS;
    m.patient = engine.preempted.isEmpty(); // Or the search would end with a hog instead.
    while (!p.retiring) {
      p.schedTick++; // Looking for work uses up nobody's slice.
      G g = engine.netpoll.pollInto(m, p) ? pollReady(p) : null;
      if (g != null) {
        if (!m.spinning) {
          engine.idle.recheck(); // The goroutine that just parked left its alarm to this M.
        }
        return g;
      }
      if (!engine.preempted.isEmpty()) {
        engine.idle.spin(m); // Those wait for whatever can be stolen, however many Ms spin.
      } else if (!engine.idle.trySpin(m)) {
        return null;
      }
      g = Thief.steal(engine, m, p);
      if (g == null) {
        g = pollReady(p);
      }
      if (g == null) {
        g = p.fairness.pollPreempted();
      }
      if (g == null) {
        g = engine.offers.poll(p);
      }
      if (g != null || !linger(m, giveUpAt)) {
        return g;
      }
    }
    return pollReady(p);
  }

  /** Returns whether to look again. */
  private boolean linger(M m, long giveUpAt) {
    if (m.sawChain) {
      m.sawChain = false;
      m.patient = false;
      return engine.idle.nap(m, NAP_NANOS);
    }
    return Thief.pause() < giveUpAt;
  }
}
