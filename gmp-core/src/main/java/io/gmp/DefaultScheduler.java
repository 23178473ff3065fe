package io.gmp;

import io.gmp.internal.inspect.format.DebugOptions;
import io.gmp.internal.sched.Engine;
import org.jspecify.annotations.Nullable;

/** The scheduler of callers that are not goroutines. It starts on first use and never closes. */
final class DefaultScheduler {
  private static volatile @Nullable Scheduler instance;

  private DefaultScheduler() {}

  static Scheduler get() {
    Scheduler current = instance;
    return current != null ? current : startIfAbsent();
  }

  private static synchronized Scheduler startIfAbsent() {
    Scheduler current = instance;
    return current != null ? current : Scheduler.builder().buildDefault();
  }

  static synchronized Scheduler install(Scheduler.Builder builder) {
    if (instance != null) {
      throw new IllegalStateException(
          "the default scheduler already exists: call buildDefault() once, before any other use of it");
    }
    Scheduler scheduler = builder.start(true);
    instance = scheduler;
    applyDebug(scheduler.engine);
    return scheduler;
  }

  /** Starts what {@code gmp.debug} and {@code GODEBUG} ask for. Loads nothing if neither is set. */
  private static void applyDebug(Engine engine) {
    String property = System.getProperty("gmp.debug");
    String variable = System.getenv("GODEBUG");
    if (property != null || variable != null) {
      DebugOptions.apply(engine, property, variable);
    }
  }

  static boolean is(Scheduler scheduler) {
    return scheduler == instance;
  }
}
