package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The order in which an M looks for work, and its wait when there is none. */
final class FindRunnable {
  /** How often the global queue goes first, so that a busy ring cannot starve it. */
  private static final int GLOBAL_CHECK_TICKS = 61;

  private static final long NAP_NANOS = 50_000;

  /** The wait between two searches, which keeps a spinner off the lines that a producer writes. */
  private static final long PAUSE_NANOS = 1_000;

  private final Procs procs;
  private final GlobalQueue global;
  private final Lanes lanes;
  private final LaneChooser chooser;
  private final Offers offers;
  private final Timers timers;
  private final Netpoll netpoll;
  private final Idle idle;
  private final Standby standby;
  private final ThreadStarter threads;
  private final GoroutineCount goroutines;
  private final long keepAliveNanos;

  /** Whether there are no time slices. */
  private final boolean cooperative;

  FindRunnable(Engine engine) {
    procs = engine.procs;
    global = engine.global;
    lanes = engine.lanes;
    chooser = lanes.chooser;
    offers = engine.offers;
    timers = engine.timers;
    netpoll = engine.netpoll;
    idle = engine.idle;
    standby = engine.standby;
    threads = engine.threads;
    goroutines = engine.goroutines;
    keepAliveNanos = engine.config.keepAliveNanos();
    cooperative = engine.config.timeSliceNanos() == 0;
  }

  /** Blocks until there is a goroutine for {@code m}; null means that its thread should end. */
  @Nullable G await(M m) {
    do {
      G g = standby.await(m);
      if (g != null) {
        return g;
      }
      g = m.guard.isLost() ? null : poll(m.p);
      if (g == null && !m.guard.isLost()) {
        g = search(m, m.p);
      }
      if (g != null) {
        if (m.spinning) {
          idle.stopSpinning(m);
        }
        return g;
      }
      if (Lanes.armed()) {
        m.meter.flush();
      }
      idle.goIdle(m);
    } while (awaitP(m));
    return null;
  }

  /** Takes a goroutine that {@code p} has without stealing, if any. The caller owns {@code p}. */
  @Nullable G poll(P p) {
    if (p.sliceExpired) {
      endSlice(p);
    }
    if (p.timers.earliest() != NEVER) {
      timers.fireIfDue(p);
    }
    return lanes.areInUse() ? pollLanes(p) : pollLane(p, global);
  }

  /** Goes on with the P's turn, or begins the next. Null leaves it serving the default lane. */
  private @Nullable G pollLanes(P p) {
    M m = requireNonNull(p.m);
    G g = chooser.isTurnOver(p, m.meter.turnNanos()) ? null : pollLane(p, p.laneQueue());
    while (g == null) {
      LaneState before = p.lane;
      m.meter.beginTurn();
      pollNetworkIfDue(p);
      LaneState next = chooser.nextTurn(p);
      g = next == null ? null : beginTurn(p);
      if (before != lanes.standard || !global.isEmpty()) {
        idle.recheck(); // This P may have made room in that lane, or given goroutines back.
      }
      if (next == null || (g == null && next == lanes.standard && !chooser.hasUrgentWork())) {
        return null; // The default lane's preempted goroutines wait for what can be stolen.
      }
      g = g != null ? g : pollPreemptedInTurn(p);
    }
    if (!lanes.fits(g, p)) {
      m.preempt = true; // It came by the woken list, and goes to its lane at a safe point.
    }
    return g;
  }

  private @Nullable G beginTurn(P p) {
    G g = p.fairness.pollPreemptedAtNewTurn();
    if (g != null) {
      p.schedTick++;
      return g;
    }
    return pollLane(p, p.laneQueue());
  }

  private static @Nullable G pollPreemptedInTurn(P p) {
    p.schedTick++;
    return p.fairness.pollPreempted();
  }

  /** For a P that found nothing else. Null leaves it serving the default lane. */
  private @Nullable G pollBackground(P p) {
    while (chooser.serveBackground(p) != null) {
      G g = beginTurn(p);
      g = g != null ? g : pollPreemptedInTurn(p);
      if (g != null) {
        return g;
      }
      p.leaveLane();
    }
    return null;
  }

  /** Go's order, among the goroutines of the lane that {@code p} serves. */
  private @Nullable G pollLane(P p, GlobalQueue shared) {
    G g = p.schedTick % GLOBAL_CHECK_TICKS == 0 ? pollGlobalFirst(p, shared) : null;
    if (g == null) {
      g = p.queue.pollNext();
      if (g != null) {
        p.nextTick++;
        if (cooperative) {
          p.fairness.limitChain();
        }
        p.chainTick = p.schedTick;
        return g;
      }
      g = pollQueues(p, shared);
    }
    if (g != null) {
      p.schedTick++;
    }
    return g;
  }

  private void endSlice(P p) {
    pollNetworkIfDue(p);
    p.fairness.endSlice();
  }

  /** A busy P puts the goroutines whose I/O is ready where a wake-up from outside would. */
  private void pollNetworkIfDue(P p) {
    if (netpoll.isDue()) {
      GList ready = netpoll.poll(requireNonNull(p.m));
      if (ready.size() != 0) {
        lanes.addPolled(ready);
        idle.wakeP();
      }
    }
  }

  private @Nullable G pollGlobalFirst(P p, GlobalQueue shared) {
    pollNetworkIfDue(p);
    p.turnsPending |= shared.hasPreempted();
    return pollGlobal(p, 1);
  }

  private @Nullable G pollQueues(P p, GlobalQueue shared) {
    G g = p.turnsPending || shared.hasWoken() ? pollAheadOfRing(p, shared) : null;
    if (g == null) {
      g = p.queue.poll();
    }
    if (g != null || shared.isEmpty()) {
      return g;
    }
    pollNetworkIfDue(p); // The search would, but this P may never get that far.
    g = pollGlobal(p, RunQueue.CAPACITY / 2);
    return g != null ? g : shared.pollWoken();
  }

  private @Nullable G pollAheadOfRing(P p, GlobalQueue shared) {
    Fairness fairness = p.fairness;
    G g = fairness.pollPreemptedIfDue();
    if (g == null) {
      g = shared.pollWokenInTurn();
    }
    if (g == null && fairness.hasGlobalCredit()) {
      g = pollGlobal(p, 1);
      fairness.useGlobalCredit(g != null);
    }
    return g;
  }

  @Nullable G pollGlobal(P p, int max) {
    GlobalQueue shared = p.laneQueue();
    G g = shared.poll(p.queue, procs.count(), max);
    if (g != null && (!p.queue.isEmpty() || !shared.isMainEmpty())) {
      idle.wakeP();
    }
    return g;
  }

  /** Polls the network, steals and spins. Null means that the P should go idle. */
  private @Nullable G search(M m, P p) {
    long giveUpAt = Clock.now() + takeSpinNanos(m);
    // If preempted goroutines wait, steal at once: otherwise one would run ahead of fresh work.
    p.steal.begin(!global.hasPreempted());
    while (!p.retiring) {
      p.schedTick++; // Time spent searching belongs to nobody's slice.
      G g = pollNetwork(m, p) ? poll(p) : null;
      if (g != null) {
        if (!m.spinning) {
          idle.recheck(); // The goroutine that just parked may have left this M an alarm to watch.
        }
        return g;
      }
      if (global.hasPreempted() || (Lanes.armed() && chooser.hasWork())) {
        idle.spin(m); // However many Ms spin, steal before running what goes last.
      } else if (!idle.trySpin(m)) {
        return null;
      }
      g = p.steal.fromOthers();
      if (g == null) {
        g = poll(p);
      }
      if (g == null) {
        g = p.fairness.pollPreempted();
      }
      if (g == null) {
        g = offers.poll(p);
      }
      if (g == null && Lanes.armed()) {
        g = pollBackground(p);
      }
      if (g != null || !pause(m, p, giveUpAt)) {
        return g;
      }
    }
    return poll(p);
  }

  /**
   * Returns how long this search may spin. An M that was woken by I/O most likely gets its next
   * work from I/O too. If another M now waits in the poller, that one will get it, so spinning is
   * waste.
   */
  private long takeSpinNanos(M m) {
    boolean futile = m.wokenByIo && idle.watcher.watchesIo();
    m.wokenByIo = false;
    return futile ? 0 : Idle.SPIN_NANOS;
  }

  /** Polls without waiting, and returns whether that gave {@code p} goroutines to take. */
  private boolean pollNetwork(M m, P p) {
    GList ready = netpoll.poll(m);
    int count = ready.size();
    if (count != 0 && lanes.areInUse()) {
      lanes.addPolled(ready);
    }
    for (G g = ready.poll(); g != null; g = ready.poll()) {
      p.queue.add(g);
    }
    if (count > 1) {
      idle.wakeP();
    }
    return count > 0;
  }

  /** Waits a moment, and returns whether to search again. */
  private boolean pause(M m, P p, long giveUpAt) {
    return p.steal.wantsNap() ? idle.nap(m, NAP_NANOS) : Clock.spinFor(PAUSE_NANOS) < giveUpAt;
  }

  /**
   * Go's stopm: parks an M that {@link Idle} has listed, until it has a P or is the standby M.
   * Returns false if its thread should end.
   */
  private boolean awaitP(M m) {
    long retireAt = Clock.after(keepAliveNanos);
    while (!goroutines.isTerminated()) {
      m.clearLoss(); // First, since it can give this M a P.
      if (m.acceptNextP()) {
        m.spinning = true;
        return true;
      }
      if (m.standbyAssigned) {
        m.standbyAssigned = false;
        return true;
      }
      Thread.interrupted();
      if (idle.isWatcher(m)) {
        idle.waitAsWatcher(m);
      } else if (threads.count() <= procs.count()) {
        LockSupport.park(idle);
      } else if (Clock.now() < retireAt) {
        LockSupport.parkNanos(idle, retireAt - Clock.now());
      } else if (idle.tryRetire(m)) {
        return false;
      }
    }
    return false;
  }
}
