package io.gmp.internal.monitor;

import io.gmp.internal.Access;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Goroutines that a timer must start although its scheduler has closed. They go to the default
 * scheduler, by way of sysmon: starting that scheduler waits, which runtime code must not.
 */
public final class Refugees {
  private static final Queue<G> WAITING = new ConcurrentLinkedQueue<>();

  private Refugees() {}

  /** Spawns {@code g} on the default scheduler, now or soon. A timer may call this. */
  public static void spawnOnDefault(G g) {
    Engine engine = Engine.current();
    if (engine == null) {
      spawn(g);
    } else {
      WAITING.add(g);
      engine.sysmon().wake();
    }
  }

  /** Sysmon only. */
  static void passOn() {
    for (G g = WAITING.poll(); g != null; g = WAITING.poll()) {
      spawn(g);
    }
  }

  private static void spawn(G g) {
    Access.get().defaultEngine().spawner().trySpawn(g);
  }
}
