package io.gmp;

import io.gmp.internal.inspect.format.DebugOptions;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.Engine;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The scheduler of callers that are not goroutines. It starts on first use and never closes. */
final class DefaultScheduler {
  private static volatile @Nullable Scheduler instance;

  private DefaultScheduler() {}

  static Scheduler get() {
    Scheduler current = instance;
    return current != null ? current : start(Scheduler.builder(), false);
  }

  static Scheduler install(Scheduler.Builder builder) {
    return start(builder, true);
  }

  /** Logs last, and without the lock, because a log handler may itself use the scheduler. */
  private static Scheduler start(Scheduler.Builder builder, boolean mustBeFirst) {
    List<String> warnings = new ArrayList<>();
    Scheduler scheduler = startIfAbsent(builder, mustBeFirst, warnings);
    for (String warning : warnings) {
      Log.logger().log(System.Logger.Level.WARNING, warning);
    }
    return scheduler;
  }

  private static synchronized Scheduler startIfAbsent(
      Scheduler.Builder builder, boolean mustBeFirst, List<String> warnings) {
    Scheduler scheduler = instance;
    if (scheduler == null) {
      scheduler = builder.startDefault(warnings);
      instance = scheduler;
      applyDebug(scheduler.engine, warnings);
    } else if (mustBeFirst) {
      throw new IllegalStateException(
          "the default scheduler already exists: call buildDefault() once, before any other use of it");
    }
    return scheduler;
  }

  /** Starts what {@code gmp.debug} and {@code GODEBUG} ask for. Loads nothing if neither is set. */
  private static void applyDebug(Engine engine, List<String> warnings) {
    String property = System.getProperty("gmp.debug");
    String variable = System.getenv("GODEBUG");
    if (property != null || variable != null) {
      DebugOptions.apply(engine, property, variable, warnings::add);
    }
  }

  static boolean is(Scheduler scheduler) {
    return scheduler == instance;
  }
}
