package io.gmp.internal.sched;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.ThreadResidue;
import java.lang.invoke.VarHandle;

/** Counts a new goroutine and queues it. */
public final class Spawner {
  private static final int RENEW_QUEUE_SPAWNS = 1 << 14;

  private final Engine engine;

  Spawner(Engine engine) {
    this.engine = engine;
  }

  /**
   * Spawns {@code g} for the calling user code, and is a safe point.
   *
   * @throws RejectedExecutionException if the engine is closed and the caller is not its goroutine
   */
  public void spawn(G g) {
    Headroom.ensure();
    if (ThreadResidue.hasInheritableLocals(Thread.currentThread())) {
      newThread(g).start();
    } else if (!trySpawn(g)) {
      throw engine.shutdown.rejection();
    }
    Preemption.poll();
  }

  /**
   * Returns an unstarted virtual thread for {@code g} alone, which inherits from the caller as
   * usual. Starting it spawns {@code g}, or throws {@link RejectedExecutionException}.
   */
  public Thread newThread(G g) {
    return Stack.dedicateTo(g, engine);
  }

  /** Spawns {@code g} unless closed. Never blocks or yields, so runtime code may call it. */
  boolean trySpawn(G g) {
    M m = M.current();
    return (m == null || m.engine != engine) ? spawnGlobal(g, false) : trySpawnOn(m, g);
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
      if ((++p.spawnsOnQueue & (RENEW_QUEUE_SPAWNS - 1)) == 0) {
        p.renewQueue();
        engine.idle.wakeP();
      }
      p.ledger.admit(g, engine.ids);
      // A live parent keeps the engine running. A timer has to count first and then look.
      if (parent == null && closedAfterCounting()) {
        p.ledger.countFinish();
        return false;
      }
      if (Probes.armed()) {
        engine.probes.spawned(g);
      }
      engine.readyNext(p, g);
      return true;
    } finally {
      guard.exit(token);
    }
  }

  private boolean closedAfterCounting() {
    VarHandle.fullFence(); // Pairs with Shutdown, which closes and then counts.
    return engine.shutdown.isClosed();
  }

  private boolean spawnGlobal(G g, boolean fromInside) {
    if (!engine.global.inbox().spawn(g, engine, fromInside)) {
      return false;
    }
    engine.idle.wakeP();
    return true;
  }
}
