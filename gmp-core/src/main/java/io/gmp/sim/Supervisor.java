package io.gmp.sim;

import static java.util.Objects.requireNonNullElseGet;

import io.gmp.internal.sched.G;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Waits for a run on the calling thread, and aborts one that stops taking steps. */
final class Supervisor {
  private static final Duration TICK = Duration.ofMillis(20);

  /** How long a run that has been aborted is given to clear up. */
  private static final Duration ABORT_GRACE = Duration.ofSeconds(1);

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
    while (!m.join(TICK)) {
      VarHandle.acquireFence();
      stillTicks = run.steps == seen ? stillTicks + 1 : 0;
      seen = run.steps;
      Duration limit = run.maxStepTime;
      if (seen != 0 && TICK.multipliedBy(stillTicks).compareTo(limit) >= 0) {
        Failure failure = requireNonNullElseGet(run.failure, () -> stall(run, limit));
        abort(run, m);
        return failure;
      }
    }
    return run.failure;
  }

  private static Failure stall(Run run, Duration limit) {
    Problem problem = Problem.stalled(run.running, limit);
    return new Failure(run.seed, problem, run.history.copy(), run.dump());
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
