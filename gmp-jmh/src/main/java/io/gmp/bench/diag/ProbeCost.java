package io.gmp.bench.diag;

import static io.gmp.bench.harness.Work.check;
import static java.util.Objects.requireNonNull;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Usage;
import io.gmp.chan.Chan;
import io.gmp.diag.Diagnostics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * Times a hand-over between two goroutines on one P, which is nothing but scheduling, under each
 * probe in turn. In a trace a hand-over is two events: an unblock and a run.
 */
public class ProbeCost extends Experiment {
  private static final int TRIPS = 100_000;
  private static final Duration WARM_UP = Duration.ofMillis(600);
  private static final int ROUNDS = 4;
  private static final int EVENTS_A_HAND_OVER = 2;

  private final Diagnostics diagnostics = Diagnostics.of(Go.scheduler());

  /** Nanoseconds a hand-over, by the clock and of the process's CPU time. */
  private record Cost(double wall, double cpu) {}

  @Override
  protected List<Integer> procs() {
    return List.of(1);
  }

  public void gmp(Trial trial) throws Exception {
    Cost off = measure(trial, "nothing on", () -> () -> {});
    measure(trial, "runnable time", this::sampleRunnableTime);
    measure(trial, "block profile, 1 ms", () -> diagnostics.blockProfile(Duration.ofMillis(1)));
    measure(trial, "block profile, all", diagnostics::blockProfile);
    Path file = Files.createTempFile("gmp", ".json");
    try {
      Cost traced = measure(trial, "trace", () -> diagnostics.trace(file));
      trial.cost("an event, on its P", "ns", (traced.wall - off.wall) / EVENTS_A_HAND_OVER);
      trial.cost("an event, with writing", "CPU ns", (traced.cpu - off.cpu) / EVENTS_A_HAND_OVER);
      reportFile(trial, file);
    } finally {
      Files.delete(file);
    }
    measure(trial, "off again", () -> () -> {});
  }

  private AutoCloseable sampleRunnableTime() {
    diagnostics.sampleRunnableTime(true);
    return () -> diagnostics.sampleRunnableTime(false);
  }

  private static void reportFile(Trial trial, Path file) throws Exception {
    long[] lines = {0};
    try (Stream<String> all = Files.lines(file)) {
      String last = all.peek(_ -> lines[0]++).reduce("", (_, line) -> line);
      double dropped = Long.parseLong(last.replaceAll("\\D", ""));
      trial.note("dropped", "%", 100 * dropped / (dropped + (double) lines[0]));
      trial.note("an event", "B", (double) Files.size(file) / (double) lines[0]);
    }
  }

  private static Cost measure(Trial trial, String name, Callable<AutoCloseable> probe)
      throws Exception {
    try (var _ = probe.call()) {
      for (long end = System.nanoTime() + WARM_UP.toNanos(); System.nanoTime() < end; ) {
        pingPong(Go.scheduler(), TRIPS);
      }
      long handOvers = 0;
      long cpu = Usage.cpuNanos(ProcessHandle.current());
      long began = System.nanoTime();
      for (int i = 0; i < ROUNDS; i++) {
        handOvers += pingPong(Go.scheduler(), TRIPS);
      }
      double wall = (double) (System.nanoTime() - began) / (double) handOvers;
      trial.cost(name, "ns", wall);
      return new Cost(
          wall, (double) (Usage.cpuNanos(ProcessHandle.current()) - cpu) / (double) handOvers);
    }
  }

  /** Returns the number of hand-overs that it has made on {@code scheduler}. */
  static long pingPong(Scheduler scheduler, int trips) throws InterruptedException {
    Chan<Integer> ping = Chan.unbuffered();
    Chan<Integer> pong = Chan.unbuffered();
    scheduler.spawn(
        () -> {
          for (int ball : ping) {
            pong.send(ball);
          }
        });
    Callable<Long> player =
        () -> {
          long sum = 0;
          for (int i = 0; i < trips; i++) {
            ping.send(1);
            sum += requireNonNull(pong.receive());
          }
          ping.close();
          return sum;
        };
    return 2 * check(trips, scheduler.call(player));
  }
}
