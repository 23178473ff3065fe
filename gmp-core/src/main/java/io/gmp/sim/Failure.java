package io.gmp.sim;

import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LeakRecord;
import io.gmp.internal.inspect.format.Dump;
import io.gmp.internal.inspect.format.Group;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.jdk.Suppression;
import java.util.Arrays;
import java.util.stream.Collectors;

/** A failed run: what to throw, and the report that goes with it. */
record Failure(long seed, Problem problem, History history, String dump) {
  static final String SEED_PROPERTY = "gmp.sim.seed";

  /** A dump of more goroutines than this groups similar ones. */
  private static final int MAX_PARAGRAPHS = 100;

  /** Any thread. Describes the live goroutines, at that virtual time. */
  static String dumpOf(SimulatedGoroutines goroutines, long now) {
    if (goroutines.liveCount() > MAX_PARAGRAPHS) {
      return Dump.grouped(Group.of(goroutines.census(MAX_PARAGRAPHS), LeakRecord.EMPTY));
    }
    return goroutines.census(Inspector.ALL_FRAMES).stream()
        .map(snapshot -> Dump.paragraph(snapshot, now))
        .collect(Collectors.joining("\n"));
  }

  /** Returns this failure with the source lines that a second run has found. */
  Failure with(History located) {
    return new Failure(seed, problem, located, dump);
  }

  /** Returns what the user's code threw, with the report attached, or else an assertion error. */
  Throwable toThrowable(String remark) {
    String report = report(remark);
    Throwable thrown = problem.thrown();
    if (thrown == null) {
      return new AssertionError(report);
    }
    Report attached = new Report(report);
    Suppression.enable(thrown); // The run is over, so its goroutines no longer share it.
    thrown.addSuppressed(attached);
    if (!Arrays.asList(thrown.getSuppressed()).contains(attached)) {
      // The JVM's own errors, among others, take no suppressed exception.
      Log.logger().log(System.Logger.Level.ERROR, report);
    }
    return thrown;
  }

  private String report(String remark) {
    StringBuilder text = new StringBuilder(problem.headline());
    text.append("\nFailed with seed ").append(seed).append(". Replay: -D" + SEED_PROPERTY + "=");
    text.append(seed).append(", or Simulation.run(").append(seed).append("L, body)\n");
    text.append(remark);
    text.append(history.isLocated() ? "Last steps:\n" : "Last steps (-D adds all source lines):\n");
    text.append(history.text());
    return text.append(dump.isEmpty() ? "" : "\n").append(dump).toString().stripTrailing();
  }

  /** Carries the report as a suppressed exception, which every test runner prints. */
  private static final class Report extends Exception {
    private static final long serialVersionUID = 1;

    Report(String text) {
      super(text, null, false, false);
    }
  }
}
