package io.gmp.bench.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;

/** Counts a process's system calls with Linux's perf, which needs the right to use tracepoints. */
final class SystemCalls {
  static final boolean WANTED = Boolean.getBoolean("syscalls");

  private SystemCalls() {}

  /** Runs a round of {@code load}, and returns the server's calls for each request. */
  static double perRequest(Process server, Load load, Duration duration)
      throws IOException, InterruptedException {
    // perf counts for as long as its command runs, and cat's echo shows that it has begun.
    Process perf =
        new ProcessBuilder(
                "perf",
                "stat",
                "-x,",
                "-e",
                "raw_syscalls:sys_enter",
                "-p",
                "" + server.pid(),
                "cat")
            .start();
    long requests;
    try (var toCat = perf.getOutputStream()) {
      toCat.write('\n');
      toCat.flush();
      requests = perf.getInputStream().read() < 0 ? 0 : load.run(duration).requests();
    }
    String report = new String(perf.getErrorStream().readAllBytes(), UTF_8);
    if (perf.waitFor() != 0) {
      throw new IOException("perf failed: " + report);
    }
    return Double.parseDouble(report.substring(0, report.indexOf(','))) / (double) requests;
  }
}
