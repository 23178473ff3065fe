package io.gmp.internal;

import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Extras;
import io.gmp.internal.sched.G;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A spawn that is prepared now and made later, from a timer or other runtime code. It remembers
 * what the goroutine would have inherited from the caller, except for inheritable thread locals.
 */
public final class Launcher {
  private final Engine engine;
  private final Supplier<G> goroutines;
  private final @Nullable Object inherited = Extras.inherit();

  /** Creates a launcher. {@code goroutines} makes a new G each time, and runs no user code. */
  public Launcher(Engine engine, Supplier<G> goroutines) {
    this.engine = engine;
    this.goroutines = goroutines;
  }

  /** Spawns a goroutine, without blocking or yielding; returns false if the scheduler is closed. */
  public boolean launch() {
    return launchOn(engine);
  }

  /** As {@link #launch}, on another scheduler than the one that it was prepared for. */
  public boolean launchOn(Engine target) {
    G g = goroutines.get();
    g.inherit(inherited);
    return target.spawner().trySpawnCallback(g);
  }
}
