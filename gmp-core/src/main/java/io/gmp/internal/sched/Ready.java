package io.gmp.internal.sched;

import org.jspecify.annotations.Nullable;

/** Queues a goroutine that has become runnable again; Go's ready. It never waits. */
final class Ready {
  private final Engine engine;
  private final GlobalQueue global;
  private final Lanes lanes;
  private final Idle idle;
  private final Standby standby;
  private final SysmonSignal sysmon;
  private final Probes probes;
  private final @Nullable Simulator simulator;

  Ready(Engine engine) {
    this.engine = engine;
    global = engine.global;
    lanes = engine.lanes;
    idle = engine.idle;
    standby = engine.standby;
    sysmon = engine.sysmon;
    probes = engine.probes;
    simulator = engine.simulator;
  }

  /** Called by the waker. If that holds one of this engine's Ps, {@code g} goes to its runnext. */
  void woken(G g) {
    if (Probes.armed()) {
      probes.readied(g);
    }
    M m = M.current();
    if (m == null || m.engine != engine) {
      wokenFromOutside(g);
    } else if (m.polled != null) {
      m.polled.add(g);
    } else {
      wokenOn(m, g);
    }
  }

  void wokenOn(M m, G g) {
    Guard guard = m.guard;
    int token = guard.enter();
    if (token == Guard.LOST) {
      wokenFromOutside(g);
      return;
    }
    try {
      P p = m.p;
      if (!lanes.fits(g, p)) {
        elsewhere(g);
      } else if (global.wokenGoFirst() && p.queue.hasNext() && p.queue.size() != 0) {
        first(g); // Or the goroutine in runnext would go behind all that the ring holds.
      } else if (joinsMore(g, m) && !global.wokenGoFirst()) {
        p.queue.add(g);
        idle.wakeP();
      } else {
        idle.wakeAfterRunnext(p, p.queue.addNext(g));
      }
    } finally {
      guard.exit(token);
    }
  }

  /**
   * Returns whether a goroutine's end wakes {@code g}, and a child of {@code g} is next in the
   * ring. It will probably join that too, and from runnext it would switch twice for each child.
   */
  private static boolean joinsMore(G g, M m) {
    Stack ending = m.stack;
    G next = ending != null && ending.g == null ? m.p.queue.peek() : null;
    return next != null && next.parentId == g.id;
  }

  private void wokenFromOutside(G g) {
    if (simulator != null) {
      simulator.wokenFromOutside(g);
    } else {
      elsewhere(g);
    }
  }

  /** Queues a woken goroutine on no P. */
  private void elsewhere(G g) {
    if (outsideGoesFirst()) {
      first(g);
    } else {
      global(g);
    }
  }

  /** Returns whether what the caller wakes from outside a P goes ahead of unstarted goroutines. */
  boolean outsideGoesFirst() {
    return global.wokenGoFirst() || sysmon.isCaller();
  }

  /** Any thread. Queues {@code g} ahead of the goroutines that have not started. */
  void first(G g) {
    if (simulator != null) {
      global(g);
    } else if (!Lanes.armed() || standby.mayRun(g) || !addToOwnLane(g, Stack.Requeue.WOKEN)) {
      global.addWoken(g);
      standby.wakeIfOpen();
      idle.wakeP();
    }
  }

  /** Any thread. Puts {@code g} at the back of its lane's global queue. */
  void global(G g) {
    if (!Lanes.armed() || !addToOwnLane(g, Stack.Requeue.GLOBAL)) {
      global.inbox().add(g);
      idle.wakeP();
    }
  }

  /** Queues {@code g} and wakes a P; returns false, having done nothing, in the default lane. */
  private boolean addToOwnLane(G g, Stack.Requeue where) {
    LaneState lane = lanes.queuing(g);
    if (lane == lanes.standard) {
      return false;
    }
    if (lanes.mustRunRegardless(g, lane)) {
      global.addWoken(g);
      idle.wakeP();
      return true;
    }
    if (where == Stack.Requeue.PREEMPTED) {
      lane.queue.addPreempted(g);
    } else if (where == Stack.Requeue.WOKEN) {
      lane.queue.addWoken(g);
    } else {
      lane.queue.addThroughInbox(g);
    }
    if (lane.hasRoom()) {
      idle.wakeP();
    }
    return true;
  }

  /** Called by {@code m} for a goroutine that has unmounted and is still runnable. */
  void requeue(M m, G g, Stack.Requeue where) {
    if (Simulator.anyYet() && simulator != null) {
      simulator.requeue(g, where);
      return;
    }
    P p = m.p;
    boolean local =
        (where == Stack.Requeue.NEXT || where == Stack.Requeue.LOCAL)
            && !m.guard.isLost()
            && lanes.fits(g, p)
            && !(Lanes.armed() && lanes.mustRunRegardless(g, p.lane));
    if (Lanes.armed() && !local && addToOwnLane(g, where)) {
      return;
    }
    if (where == Stack.Requeue.PREEMPTED) {
      global.addPreempted(g);
    } else if (where == Stack.Requeue.WOKEN) {
      global.addWoken(g);
    } else if (!local) {
      global.inboxOf(p).add(g);
    } else if (where == Stack.Requeue.LOCAL) {
      p.queue.add(g);
    } else {
      p.queue.addNext(g);
    }
    idle.wakeP();
  }
}
