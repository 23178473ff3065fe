package io.gmp.bench.workloads;

import static io.gmp.bench.harness.Work.check;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** A directory of access logs, and the place for the report of their failed requests. */
final class AccessLogs implements AutoCloseable {
  static final int FILES = 2_000;
  private static final int LINES = 128;

  /** A line is "ADDRESS PATH STATUS BYTES". */
  record Failure(String path, int bytes) {}

  /** Under the working directory, where the Go program finds it by this JVM's process id. */
  private final Path root = Path.of("target", "logs-" + ProcessHandle.current().pid());

  final Path directory = Files.createDirectories(root.resolve("logs"));
  final Path report = root.resolve("report");

  private long failedBytes;
  private long reportSize;

  AccessLogs() throws IOException {
    var random = new SplittableRandom(1);
    for (int file = 0; file < FILES; file++) {
      var text = new StringBuilder();
      for (int line = 0; line < LINES; line++) {
        String path = "/catalogue/items/" + random.nextInt(1_000_000) + "/details.html";
        int status = random.nextInt(8) == 0 ? 503 : 200;
        int bytes = random.nextInt(100_000);
        text.append("192.0.2.").append(random.nextInt(256)).append(' ').append(path);
        text.append(' ').append(status).append(' ').append(bytes).append('\n');
        if (status >= 500) {
          failedBytes += bytes;
          reportSize += path.length() + 1;
        }
      }
      Files.writeString(directory.resolve(file + ".log"), text);
    }
  }

  static void parse(byte[] log, Sink<Failure> sink) throws InterruptedException {
    for (int start = 0; start < log.length; ) {
      int path = after(' ', log, start);
      int status = after(' ', log, path);
      int bytes = after(' ', log, status);
      start = after('\n', log, bytes);
      if (number(log, status, bytes - 1) >= 500) {
        String name = new String(log, path, status - 1 - path, US_ASCII);
        sink.accept(new Failure(name, number(log, bytes, start - 1)));
      }
    }
  }

  private static int after(char separator, byte[] text, int from) {
    int at = from;
    while (text[at] != separator) {
      at++;
    }
    return at + 1;
  }

  private static int number(byte[] text, int from, int to) {
    int number = 0;
    for (int i = from; i < to; i++) {
      number = number * 10 + text[i] - '0';
    }
    return number;
  }

  /** Checks a run's total and its report, and removes that. */
  void verify(long total) throws IOException {
    check(failedBytes, total);
    check(reportSize, Files.size(report));
    Files.delete(report);
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> walk = Files.walk(root)) {
      List<Path> paths = walk.toList();
      for (Path path : paths.reversed()) {
        Files.delete(path);
      }
    }
  }
}
