package io.gmp.internal.sched;

import io.gmp.internal.Access;

/**
 * Goroutines that a timer must start although its scheduler has closed. They go to the default
 * scheduler, by way of sysmon: starting that one waits, which an M inside the runtime must not.
 */
public final class Refugees {
  private final SharedList waiting = new SharedList();

  Refugees() {}

  /** Spawns {@code g} on the default scheduler, now or soon. A timer may call this. */
  public static void spawnOnDefault(G g) {
    M m = M.current();
    if (m == null) {
      spawn(g);
    } else {
      m.engine.refugees.waiting.add(g);
      m.engine.sysmon.wake();
    }
  }

  /** Sysmon only. */
  void passOn() {
    for (G g = waiting.poll(); g != null; g = waiting.poll()) {
      spawn(g);
    }
  }

  private static void spawn(G g) {
    Access.get().defaultEngine().spawner.trySpawn(g);
  }
}
