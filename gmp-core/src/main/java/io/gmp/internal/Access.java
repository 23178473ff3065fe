package io.gmp.internal;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Simulator;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets other packages reach what {@code io.gmp} hides. That package lies above this one, so its
 * types appear here as their JDK supertypes, and it supplies the implementation.
 */
public abstract class Access {
  private static @Nullable Access installed;

  private static final class Holder {
    static final Access INSTANCE = load();

    private static Access load() {
      try {
        Class.forName("io.gmp.SchedulerAccess");
      } catch (ClassNotFoundException e) {
        throw new LinkageError("gmp-core is incomplete", e);
      }
      return requireNonNull(installed);
    }
  }

  /** For the one implementation. */
  protected Access() {}

  /** Called by the implementation's class initialiser. */
  protected static void install(Access access) {
    installed = access;
  }

  /** Returns the implementation. */
  public static Access get() {
    return Holder.INSTANCE;
  }

  /** Returns the engine of the caller's scheduler, or else of the default one. */
  public static Engine currentEngine() {
    Engine current = Engine.current();
    return current != null ? current : get().defaultEngine();
  }

  /** Returns the default scheduler's engine, starting it if need be. */
  public abstract Engine defaultEngine();

  /** Returns the engine of a new {@code Scheduler} that {@code simulator} runs. */
  public abstract Engine simulatedEngine(
      Config config, Simulator simulator, BiConsumer<G, Throwable> onPanic);

  /** Returns the engine of a {@code Scheduler}. */
  public abstract Engine engineOf(AutoCloseable scheduler);

  /** Returns the {@code Lane.Stats} of a {@code LaneGauges}. */
  public abstract Record statsOf(Record laneGauges);

  /** Returns whether the caller's scheduler has a {@code propagate}. */
  public abstract boolean propagates();

  /** Returns a {@code Body} as the {@code propagate} of the caller's scheduler wraps it. */
  public abstract Runnable propagate(Runnable body);

  /**
   * Spawns a {@code Body} that has been through {@link #propagate}, and returns its G, which is a
   * {@code Goroutine}. {@code onFinish} runs after the body and any panic handler, as {@link
   * G#finished} does.
   */
  public abstract G spawn(Runnable body, Runnable onFinish);

  /** Prepares what {@code Go.spawn} would do now with a {@code Body}, to be done later. */
  public abstract Launcher prepare(Runnable body);
}
