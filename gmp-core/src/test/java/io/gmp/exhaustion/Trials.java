package io.gmp.exhaustion;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.internal.sched.EngineDump;
import io.gmp.internal.sched.Rest;
import java.time.Duration;
import java.util.List;

/** Puts every operation to the trial, each on a new scheduler that must come through unharmed. */
final class Trials {
  interface Shortage {
    /** Makes attempts with something running out, and returns how many returned. */
    int attempt(Operation.Trial trial) throws Exception;
  }

  private static final long HUNG_MILLIS = 40_000;

  private static int passed;

  private Trials() {}

  static void run(Shortage shortage, Operation... operations) throws InterruptedException {
    // Code that runs for the first time loads and links classes, which may fail at any point.
    runAll(Trials::atEase, operations);
    runAll(shortage, operations);
    System.out.println(passed == 4 * operations.length ? "unharmed" : "harmed");
  }

  private static void runAll(Shortage shortage, Operation... operations)
      throws InterruptedException {
    for (Operation operation : operations) {
      for (int procs : List.of(1, 2)) {
        Thread trial = Thread.ofPlatform().daemon().start(() -> run(operation, procs, shortage));
        trial.join(HUNG_MILLIS);
        if (trial.isAlive()) {
          throw new AssertionError(operation + " hung\n" + EngineDump.ofAll(trial));
        }
      }
    }
  }

  private static void run(Operation operation, int procs, Shortage shortage) {
    Scheduler scheduler =
        Scheduler.builder()
            .name(operation.name())
            .maxProcs(procs)
            .maxStack(256 << 10)
            .timeSlice(Duration.ofMillis(1))
            .build();
    try {
      scheduler.run(() -> play(operation, shortage));
      scheduler.run(() -> Go.sleep(Duration.ofMillis(1)));
    } catch (InterruptedException | RuntimeException | Error e) {
      throw new AssertionError(operation.name(), e);
    }
    Rest.await(scheduler);
    scheduler.close();
    passed++;
  }

  private static int atEase(Operation.Trial trial) throws Exception {
    for (int i = 0; i < Operation.SUCCESSES; i++) {
      trial.attempt().execute();
    }
    return Operation.SUCCESSES;
  }

  private static void play(Operation operation, Shortage shortage) throws Exception {
    Operation.Trial trial = operation.prepare();
    trial.verify().accept(shortage.attempt(trial));
  }
}
