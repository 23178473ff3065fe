package io.gmp.chaos;

import io.gmp.Go;
import io.gmp.internal.sched.EngineDump;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;

/**
 * Plays {@link Round}s with consecutive seeds for {@code chaos.seconds}. A failure or a hang prints
 * the round, its delays and every scheduler, and ends the process with status 1.
 *
 * <p>A seed fixes the settings, the acts and the delayed sites, but not the OS's timing, so {@code
 * chaos.repeat} plays the first seed again and again.
 */
public final class Chaos {
  static final boolean ADOPTS = Boolean.getBoolean("chaos.adopt");

  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration HUNG_AFTER =
      Duration.ofSeconds(Long.getLong("watchdog.seconds", 60));
  private static final Duration MEASURE_EVERY = Duration.ofSeconds(20);
  private static final Logger LOGGER = Logger.getLogger("io.gmp");
  private static final AtomicBoolean FAILED = new AtomicBoolean();

  private static volatile Thread director;
  private static volatile Round current;

  /** Counted in ticks, so that it stands still while the process is stopped. */
  private static volatile Duration elapsed = Duration.ZERO;

  private static volatile Duration roundBegan = Duration.ZERO;

  private Chaos() {}

  static void main() throws Exception {
    director = Thread.currentThread();
    if (ADOPTS) {
      Go.adoptVirtualThreads();
    }
    Thread.setDefaultUncaughtExceptionHandler(
        (_, failure) -> {
          if (!(failure instanceof Spawns.PlannedPanic)) {
            fail(failure);
          }
        });
    failOnComplaints();
    Thread.ofPlatform().name("chaos-clock").daemon().start(Chaos::keepTime);
    Duration length = Duration.ofSeconds(Long.getLong("chaos.seconds"));
    long seed = Long.getLong("chaos.seed");
    int step = Boolean.getBoolean("chaos.repeat") ? 0 : 1;
    IO.println("started");
    Footprint first = Footprint.measure();
    for (int rounds = 0; elapsed.compareTo(length) < 0; ) {
      Duration pause = elapsed.plus(MEASURE_EVERY);
      do {
        roundBegan = elapsed;
        current = new Round(seed + (long) step * rounds++);
        current.play();
      } while (elapsed.compareTo(pause) < 0 && elapsed.compareTo(length) < 0);
      Footprint now = Footprint.measure();
      System.out.printf(
          "%d s, %d rounds, delays at %s sites, %s%n",
          elapsed.toSeconds(), rounds, Jitter.coverage(), now);
      now.assertCloseTo(first);
    }
  }

  private static void failOnComplaints() {
    LOGGER.setFilter(
        record -> {
          String message = record.getMessage();
          if (!message.contains("reached maxThreads") && !message.contains("is held up")) {
            fail(new AssertionError(message, record.getThrown()));
          }
          return false;
        });
  }

  private static void keepTime() {
    while (elapsed.minus(roundBegan).compareTo(HUNG_AFTER) < 0) {
      LockSupport.parkNanos(TICK.toNanos());
      Duration before = elapsed;
      elapsed = before.plus(TICK);
    }
    fail(new AssertionError("the round hung"));
  }

  /** Reports the first failure from a thread of its own, since the caller may be runtime code. */
  public static void fail(Throwable failure) {
    if (FAILED.compareAndSet(false, true)) {
      Thread.ofPlatform().daemon(false).start(() -> report(failure));
    }
  }

  private static void report(Throwable failure) {
    try {
      System.err.println("FAILED: " + current);
      failure.printStackTrace();
      System.err.println("delayed " + Jitter.delayedThisRound());
      System.err.println(EngineDump.ofAll(director));
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }
}
