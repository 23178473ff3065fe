package io.gmp.bench.net;

import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Usage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Compares servers that are all running, by loading each in turn for a short time. A shared host's
 * speed changes from second to second by more than the servers differ, and this cancels that out.
 */
public final class Turns {
  /** A warm server, and its client. */
  public record Subject(String name, Process server, Load load) {}

  private Turns() {}

  /** Records the figures of every turn, and each subject's lead over the baseline. */
  public static void record(
      Trial trial, int turns, Duration turn, Subject baseline, List<Subject> subjects)
      throws IOException, InterruptedException {
    for (int i = 0; i < turns; i++) {
      double baseRate = take(trial, turn, baseline);
      for (Subject subject : subjects) {
        trial.rate(subject.name + ": lead", "x", take(trial, turn, subject) / baseRate);
      }
    }
  }

  /** Returns the subject's requests a millisecond. */
  private static double take(Trial trial, Duration turn, Subject subject)
      throws IOException, InterruptedException {
    long cpuBefore = Usage.cpuNanos(subject.server.toHandle());
    Load.Round round = subject.load.run(turn);
    double cpuMicros = (double) (Usage.cpuNanos(subject.server.toHandle()) - cpuBefore) / 1e3;
    double requests = (double) round.requests();
    double rate = requests * 1e6 / (double) round.elapsed().toNanos();
    trial.rate(subject.name + ": requests", "a ms", rate);
    trial.cost(subject.name + ": 99th percentile", "us", round.percentile99Micros());
    trial.cost(subject.name + ": CPU", "us", cpuMicros / requests);
    return rate;
  }
}
