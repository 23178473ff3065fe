package io.gmp.bench.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;

/** One run of the load generator wrk, with one thread. */
public final class Wrk {
  private static final String REPORT =
      """
      function done(summary, latency)
        local e = summary.errors
        print(string.format("%d %d %d %d %d", e.connect + e.read + e.write + e.status + e.timeout,
          summary.requests, summary.duration, latency:percentile(50), latency:percentile(99)))
      end
      """;

  private final Process process;
  private final Path script;

  /** What wrk saw. */
  public record Result(long requests, long elapsedMicros, long medianMicros, long p99Micros) {
    public double perSecond() {
      return requests * 1e6 / elapsedMicros;
    }

    public double medianMillis() {
      return medianMicros / 1e3;
    }

    public double p99Millis() {
      return p99Micros / 1e3;
    }
  }

  private Wrk(URI uri, int connections, Duration duration, String lua) throws IOException {
    script = Files.writeString(Files.createTempFile("gmp-wrk", ".lua"), REPORT + lua);
    String seconds = "-d" + Math.max(1, duration.toSeconds());
    process =
        new ProcessBuilder(
                "wrk", "-t1", "-c" + connections, seconds, "--timeout=30", "-s" + script, "" + uri)
            .redirectErrorStream(true)
            .start();
  }

  public static boolean isInstalled() {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .anyMatch(directory -> Files.isExecutable(Path.of(directory, "wrk")));
  }

  /** Each connection sends its next request as soon as it has an answer. */
  public static Wrk saturate(URI uri, int connections, Duration duration) throws IOException {
    return new Wrk(uri, connections, duration, "");
  }

  /** Returns a client that calls {@link #saturate} for each round. */
  public static Load load(URI uri, int connections) {
    return duration -> {
      Result run = saturate(uri, connections, duration).await();
      Duration elapsed = Duration.of(run.elapsedMicros(), ChronoUnit.MICROS);
      return new Load.Round(run.requests(), elapsed, (double) run.p99Micros());
    };
  }

  /** Each connection waits a random time, {@code meanPause} on average, before each request. */
  public static Wrk trickle(URI uri, int connections, Duration duration, Duration meanPause)
      throws IOException {
    String lua = "function delay() return math.random(0, " + 2 * meanPause.toMillis() + ") end";
    return new Wrk(uri, connections, duration, lua);
  }

  /** Waits for the run to end, and fails if any request did, or if none was answered. */
  public Result await() throws IOException, InterruptedException {
    Result result = awaitEvenIfStarved();
    if (result.requests() == 0) {
      throw new IOException("wrk saw no response");
    }
    return result;
  }

  /** As {@link #await}, but a run with no answer has its own length as its latency. */
  public Result awaitEvenIfStarved() throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    int status = process.waitFor();
    Files.delete(script);
    String report = output.lines().reduce("", (_, last) -> last);
    if (status != 0 || !report.matches("0( \\d+){4}")) {
      throw new IOException("wrk saw errors:\n" + output);
    }
    long[] figures = Stream.of(report.split(" ")).mapToLong(Long::parseLong).toArray();
    long requests = figures[1];
    long elapsed = figures[2];
    return requests == 0
        ? new Result(0, elapsed, elapsed, elapsed)
        : new Result(requests, elapsed, figures[3], figures[4]);
  }
}
