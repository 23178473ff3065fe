package io.gmp.sim;

import static java.util.Objects.requireNonNullElseGet;

import io.gmp.internal.jdk.MonitorPinning;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.G;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Waits for a run on the calling thread, and aborts one that stops taking steps. */
final class Supervisor {
  private static final Duration TICK = Duration.ofMillis(20);

  /** How long a run that has been aborted is given to clear up. */
  private static final Duration ABORT_GRACE = Duration.ofSeconds(1);

  /**
   * How long a JDK wait inside {@code synchronized} may last, in case an outside thread ends it.
   */
  private static final long MAX_PINNED_TICKS = 50;

  private Supervisor() {}

  /** Takes {@code run} to its end, and returns its failure, if any. */
  static @Nullable Failure complete(Run run) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Thread m = run.start();
    try {
      return watch(run, m);
    } catch (InterruptedException e) {
      abort(run, m);
      throw e;
    }
  }

  /** Counts ticks rather than time, so that a debugger which stops the whole JVM is no stall. */
  private static @Nullable Failure watch(Run run, Thread m) throws InterruptedException {
    long seen = 0;
    long stillTicks = 0;
    long pinnedTicks = 0;
    while (!m.join(TICK)) {
      VarHandle.acquireFence();
      stillTicks = run.steps == seen ? stillTicks + 1 : 0;
      pinnedTicks = stillTicks != 0 && waitsPinned(run, m) ? pinnedTicks + 1 : 0;
      seen = run.steps;
      Duration limit = run.maxStepTime;
      if (pinnedTicks == MAX_PINNED_TICKS) {
        return giveUp(run, m, Problem.pinnedWait(run.running));
      }
      if (seen != 0 && TICK.multipliedBy(stillTicks).compareTo(limit) >= 0) {
        return giveUp(run, m, Problem.stalled(run.running, limit));
      }
    }
    return run.failure;
  }

  /** A wait to enter a monitor does not count: only an outside thread can be holding that. */
  private static boolean waitsPinned(Run run, Thread m) {
    G g = run.running;
    Thread thread = g == null ? null : SimulatedGoroutines.threadIfAny(g);
    return thread != null
        && m.equals(VirtualThreads.carrier(thread))
        && MonitorPinning.waitsOn(m)
        && m.getState() != Thread.State.BLOCKED;
  }

  private static Failure giveUp(Run run, Thread m, Problem problem) throws InterruptedException {
    Failure failure =
        requireNonNullElseGet(
            run.failure, () -> new Failure(run.seed, problem, run.history.copy(), run.dump()));
    abort(run, m);
    return failure;
  }

  private static void abort(Run run, Thread m) throws InterruptedException {
    run.aborted = true;
    G g = run.running;
    if (g != null) {
      g.cancel();
    }
    m.join(ABORT_GRACE);
  }
}
