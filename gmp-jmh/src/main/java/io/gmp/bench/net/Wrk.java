package io.gmp.bench.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;

/** The HTTP load generator wrk, on one thread. It connects afresh for each round. */
record Wrk(InetSocketAddress server, int connections) implements Load {
  private static final String SCRIPT =
      """
      function done(summary, latency)
        local e = summary.errors
        print(string.format("%d %d %d %d", summary.requests, summary.duration,
          latency:percentile(99), e.connect + e.read + e.write + e.status + e.timeout))
      end
      """;

  @Override
  public Round run(Duration duration) throws IOException, InterruptedException {
    Path script = Files.writeString(Files.createTempFile("gmp-wrk", ".lua"), SCRIPT);
    try {
      Process wrk =
          new ProcessBuilder(
                  "wrk",
                  "--threads=1",
                  "--connections=" + connections,
                  "--duration=" + duration.toSeconds(),
                  "--script=" + script,
                  "http://" + server.getAddress().getHostAddress() + ":" + server.getPort())
              .redirectErrorStream(true)
              .start();
      String report = new String(wrk.getInputStream().readAllBytes(), UTF_8);
      if (wrk.waitFor() != 0) {
        throw new IOException("wrk failed: " + report);
      }
      return parse(report);
    } finally {
      Files.delete(script);
    }
  }

  private static Round parse(String report) throws IOException {
    long[] figures =
        Stream.of(report.lines().toList().getLast().split(" ", -1))
            .mapToLong(Long::parseLong)
            .toArray();
    if (figures[0] == 0 || figures[3] != 0) {
      throw new IOException("requests failed: " + report);
    }
    return new Round(figures[0], Duration.of(figures[1], ChronoUnit.MICROS), (double) figures[2]);
  }
}
