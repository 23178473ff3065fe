package io.gmp;

import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import java.time.Duration;

/** Schedulers for tests, and the engines behind them. */
public final class Schedulers {
  private Schedulers() {}

  /** One P that is never preempted, so only a wait or a hand-off lets another goroutine run. */
  public static Scheduler.Builder cooperative() {
    return Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO);
  }

  /** A scheduler without time slices whose spare threads and stacks retire quickly. */
  public static Scheduler shortLived(int procs) {
    Config usual = Config.DEFAULTS;
    long keepAlive = Duration.ofMillis(30).toNanos();
    return new Scheduler(
        new Config("brief", procs, 0, usual.maxThreads(), 0, usual.maxStack(), false, keepAlive),
        null,
        null,
        false);
  }

  public static Engine engine(Scheduler scheduler) {
    return scheduler.engine;
  }
}
