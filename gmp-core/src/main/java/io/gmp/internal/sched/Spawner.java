package io.gmp.internal.sched;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.ThreadResidue;
import java.lang.invoke.VarHandle;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** Counts a new goroutine and queues it; Go's newproc. */
public final class Spawner {
  private final Engine engine;
  private final GoroutineCount goroutines;
  private final GlobalQueue global;
  private final Idle idle;
  private final Ready ready;
  private final Lanes lanes;
  private final Probes probes;
  private final Accounting accounting;

  Spawner(Engine engine) {
    this.engine = engine;
    goroutines = engine.goroutines;
    global = engine.global;
    idle = engine.idle;
    ready = engine.ready;
    lanes = engine.lanes;
    probes = engine.probes;
    accounting = engine.accounting;
  }

  /**
   * Spawns {@code g} for the calling user code, and is a safe point.
   *
   * @throws RejectedExecutionException if the engine is closed and the caller is not its goroutine
   */
  public void spawn(G g) {
    Headroom.ensure();
    M m = M.current();
    if (ThreadResidue.hasInheritableLocals(Thread.currentThread())) {
      newThread(g).start();
    } else if (!trySpawn(g, m)) {
      throw rejection();
    }
    if (m != null && m.preempt) {
      SafePoint.poll();
    }
  }

  /**
   * Returns an unstarted virtual thread for {@code g} alone, which inherits from the caller as
   * usual. Starting it spawns {@code g}, or throws {@link RejectedExecutionException}.
   */
  public Thread newThread(G g) {
    return Stack.dedicateTo(g, engine);
  }

  /**
   * Spawns {@code g} unless closed. Never blocks or yields, so runtime code may call it.
   *
   * @throws RejectedExecutionException if the spawn is an entry into a lane, and that refuses it
   */
  public boolean trySpawn(G g) {
    return trySpawn(g, M.current());
  }

  private boolean trySpawn(G g, @Nullable M m) {
    Membership.Entry entry = Lanes.armed() ? g.entry() : null;
    return entry == null ? countAndQueue(g, m) : tryEnter(g, entry);
  }

  private boolean tryEnter(G g, Membership.Entry entry) {
    if (!entry.enter()) {
      return true;
    }
    boolean queued = false;
    try {
      queued = countAndQueue(g, M.current());
      return queued;
    } finally {
      if (!queued) {
        entry.leave();
      }
    }
  }

  private boolean countAndQueue(G g, @Nullable M m) {
    if (Accounting.armed()) {
      accounting.open(g);
    }
    return (m == null || m.engine != engine) ? spawnGlobal(g, false) : trySpawnOn(m, g);
  }

  /** Queues a goroutine that has waited for its lane. One that was refused goes first, to fail. */
  public void release(G g, boolean admitted) {
    if (Probes.armed()) {
      probes.readied(g);
    }
    if (admitted) {
      lanes.enrol(g);
      ready.global(g);
    } else {
      Extras extras = g.ensureExtras();
      extras.refused = g.entry();
      extras.membership = null;
      ready.first(g);
    }
  }

  /**
   * As {@link #trySpawn}, for a callback, which under overload goes first as woken goroutines do.
   */
  public boolean trySpawnCallback(G g) {
    if (!ready.outsideGoesFirst()) {
      return trySpawn(g);
    }
    if (!tryCount(g)) {
      return false;
    }
    lanes.enrol(g);
    ready.first(g);
    return true;
  }

  /** Counts {@code g} as spawned unless the engine is closed. The caller must then queue it. */
  public boolean tryCount(G g) {
    if (Accounting.armed()) {
      accounting.open(g);
    }
    M m = M.current();
    G parent = m == null || m.engine != engine ? null : m.goroutine();
    if (m != null && parent != null) {
      g.parentId = parent.id;
      int token = m.guard.enter();
      if (token != Guard.LOST) {
        try {
          count(g, m.p.counts);
          return true;
        } finally {
          m.guard.exit(token);
        }
      }
    }
    Inbox inbox = global.inbox();
    inbox.lock();
    try {
      return countLocked(g, inbox, parent != null);
    } finally {
      inbox.unlock();
    }
  }

  boolean trySpawnOn(M m, G g) {
    Stack stack = m.stack;
    G parent = stack == null ? null : stack.g;
    if (parent != null) {
      g.parentId = parent.id;
    }
    Guard guard = m.guard;
    int token = guard.enter();
    if (token == Guard.LOST) {
      return spawnGlobal(g, parent != null);
    }
    try {
      P p = m.p;
      if (p.renewQueueIfDue()) {
        idle.wakeP();
      }
      goroutines.admit(g, p.counts);
      // A live parent keeps the engine open. A timer has none, so it counts first and then checks.
      if (parent == null && closedAfterCounting()) {
        p.counts.countFinish();
        return false;
      }
      if (Probes.armed()) {
        probes.spawned(g);
      }
      if (Lanes.armed()) {
        lanes.enrol(g);
        if (!lanes.fits(g, p)) {
          ready.global(g);
          return true;
        }
      }
      idle.wakeAfterRunnext(p, p.queue.addNext(g));
      return true;
    } finally {
      guard.exit(token);
    }
  }

  private boolean closedAfterCounting() {
    VarHandle.fullFence(); // Pairs with a close, which sets its flag and then counts.
    return goroutines.isClosed();
  }

  private boolean spawnGlobal(G g, boolean fromInside) {
    if (Lanes.armed() && g.membership() != null) {
      return spawnInLane(g);
    }
    Inbox inbox = global.inbox();
    inbox.lock();
    try {
      if (!countLocked(g, inbox, fromInside)) {
        return false;
      }
      inbox.addLocked(g);
    } finally {
      inbox.unlock();
    }
    idle.wakeP();
    return true;
  }

  private boolean spawnInLane(G g) {
    if (!tryCount(g)) {
      return false;
    }
    lanes.enrol(g);
    ready.global(g);
    return true;
  }

  private boolean countLocked(G g, Inbox inbox, boolean fromInside) {
    // A close sets its flag and then counts under this lock, so it sees this spawn or refuses it.
    if (!fromInside && goroutines.isClosed()) {
      return false;
    }
    count(g, inbox.counts);
    return true;
  }

  private void count(G g, GoroutineCount.Shard counts) {
    goroutines.admit(g, counts);
    if (Probes.armed()) {
      probes.spawned(g);
    }
  }

  /** Returns the error for a spawn on a closed engine. */
  public RejectedExecutionException rejection() {
    return new RejectedExecutionException(engine.config.title() + " is closed");
  }
}
