package io.gmp.sim;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gmp.Body;
import io.gmp.internal.jdk.Log;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs concurrent code one goroutine at a time, in virtual time, under a schedule that a seed
 * decides. It is Go's {@code testing/synctest}, with search and replay added.
 *
 * {@snippet :
 * Simulation.explore(1000, () -> {
 *   var replies = Chan.<String>buffered(1);
 *   Go.spawn(() -> replies.send("pong"));
 *   Go.sleep(Duration.ofHours(1)); // Takes no real time.
 *   assertEquals("pong", replies.receive());
 * });
 * }
 *
 * <p>The body is the first goroutine of a scheduler of its own, and should create everything that
 * it uses. The clock starts at 2000-01-01T00:00Z, and jumps to the next timer whenever every
 * goroutine is blocked. It stops when the body returns; the others then run until they end or
 * block.
 *
 * <p>A run fails as soon as any goroutine panics. That throwable is rethrown as it is, with a
 * suppressed exception that gives the seed, the last steps and a dump. An {@link AssertionError}
 * with the same report stands for a deadlock, a goroutine left over, a limit that was reached, or a
 * wait that could not be replayed: {@link Thread#sleep}, a timed JDK wait, a real socket, {@link
 * Object#wait}, a monitor whose holder is blocked, a wake-up from an outside thread. The remaining
 * goroutines are then cancelled, and abandoned if they do not end.
 *
 * <p>Any number of simulations may run side by side, but not one inside another.
 */
public final class Simulation {
  private Simulation() {}

  /**
   * Runs {@code body} once: with the seed in the system property {@code gmp.sim.seed}, or else 0.
   *
   * @param body the test
   * @throws Exception the run's failure, or {@link InterruptedException} if the caller is
   *     interrupted
   */
  public static void run(Body body) throws Exception {
    run(requireNonNullElse(seedToReplay(), 0L), body);
  }

  /**
   * Runs {@code body} once with that seed. The same seed gives the same run.
   *
   * @param seed any number
   * @param body the test
   * @throws Exception the run's failure, or {@link InterruptedException} if the caller is
   *     interrupted
   */
  public static void run(long seed, Body body) throws Exception {
    checkStart(body);
    boolean replaying = Long.valueOf(seed).equals(seedToReplay());
    Failure failure = attempt(seed, body, replaying ? History.located() : History.plain());
    if (failure != null) {
      throw rethrow(failure.toThrowable(""));
    }
  }

  /**
   * Runs {@code body} with seeds 0, 1, 2 and so on, until one fails. That one is run a second time,
   * to find the source lines of its last steps. If the system property {@code gmp.sim.seed} is set,
   * only that seed is run, once.
   *
   * @param seeds how many to try, at least 1
   * @param body the test
   * @throws Exception the first failure, or {@link InterruptedException} if the caller is
   *     interrupted
   */
  public static void explore(int seeds, Body body) throws Exception {
    if (seeds < 1) {
      throw new IllegalArgumentException("seeds must be at least 1: " + seeds);
    }
    checkStart(body);
    Long replayed = seedToReplay();
    if (replayed != null) {
      run(replayed, body);
      return;
    }
    for (int seed = 0; seed < seeds; seed++) {
      Failure failure = attempt(seed, body, History.plain());
      if (failure != null) {
        throw rethrow(rerunForSourceLines(failure, body));
      }
    }
  }

  private static Throwable rerunForSourceLines(Failure failure, Body body)
      throws InterruptedException {
    if (!failure.problem().repeats()) {
      return failure.toThrowable("");
    }
    Failure again = attempt(failure.seed(), body, failure.history().forRerun());
    if (again != null && again.history().matches(failure.history())) {
      return failure.with(again.history()).toThrowable("");
    }
    return failure.toThrowable(
        "A second run with this seed went differently, so the body depends on something else:"
            + " state kept between runs, real time, unseeded randomness or hash order.\n");
  }

  private static @Nullable Failure attempt(long seed, Body body, History history)
      throws InterruptedException {
    return Supervisor.complete(new Run(seed, body, history));
  }

  private static void checkStart(Body body) {
    requireNonNull(body, "body");
    if (SimulatedEngine.currentDirector() != null) {
      throw new IllegalStateException("a simulation cannot be started inside another");
    }
  }

  private static @Nullable Long seedToReplay() {
    String value = System.getProperty(Failure.SEED_PROPERTY, "").strip();
    try {
      return value.isEmpty() ? null : Long.valueOf(value.replaceFirst("(?<=\\d)[lL]$", ""));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          Failure.SEED_PROPERTY + " must be a whole number: " + Log.quote(value), e);
    }
  }

  private static Exception rethrow(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof Exception e ? e : new CompletionException(thrown);
  }

  /**
   * Waits until every other goroutine is blocked or has ended, like {@code synctest.Wait}. No
   * virtual time passes.
   *
   * @throws InterruptedException if the caller is interrupted first
   * @throws IllegalStateException outside a simulation, or while another goroutine is in this call
   */
  public static void settle() throws InterruptedException {
    current("settle").settle();
  }

  /**
   * {@return the seed of the caller's run}
   *
   * @throws IllegalStateException outside a simulation
   */
  public static long seed() {
    return current("seed").seed;
  }

  /**
   * Returns the run's generator for the test's own choices, such as inputs, delays and lost
   * messages. It follows from the seed, and is for that run's goroutines only.
   *
   * @return the same generator throughout a run
   * @throws IllegalStateException outside a simulation
   */
  public static RandomGenerator random() {
    return current("random").usersRandom;
  }

  /**
   * Sets how many steps the caller's run may take in all; ten million by default. A step ends at
   * each safe point, wait and timer.
   *
   * @param limit at least 1
   * @throws IllegalStateException outside a simulation
   */
  public static void maxSteps(long limit) {
    if (limit < 1) {
      throw new IllegalArgumentException("maxSteps must be at least 1: " + limit);
    }
    current("maxSteps").limitSteps(limit);
  }

  /**
   * Sets how much real time one step of the caller's run may take; 30 seconds by default.
   *
   * @param limit more than zero
   * @throws IllegalStateException outside a simulation
   */
  public static void maxStepTime(Duration limit) {
    if (!requireNonNull(limit, "limit").isPositive()) {
      throw new IllegalArgumentException("maxStepTime must be positive: " + limit);
    }
    current("maxStepTime").maxStepTime = limit;
  }

  private static Run current(String method) {
    if (SimulatedEngine.currentDirector() instanceof Run run) {
      return run;
    }
    throw new IllegalStateException("Simulation." + method + "() called outside a simulation");
  }
}
