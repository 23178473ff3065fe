package com.example.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A {@code java} command in a process of its own, which {@link #close} ends. */
final class Jvm implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String LISTENING = "Tomcat started on port (\\d+) ";

  private final HttpClient client = HttpClient.newHttpClient();
  private final Path log;
  private final Process process;

  Jvm(Path directory, Object... args) throws IOException {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-ea:io.gmp...", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of("-Dserver.address=127.0.0.1", "-Dserver.port=0"));
    Stream.of(args).map(Object::toString).forEach(command::add);
    log = Files.createTempFile(directory, "java", ".log");
    var builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().remove("JAVA_TOOL_OPTIONS"); // The JVM would announce it.
    process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** Runs a command to its end, and returns what it printed. */
  static String run(int expectedStatus, Path directory, Object... args) throws Exception {
    try (var jvm = new Jvm(directory, args)) {
      assertTrue(jvm.process.waitFor(PATIENCE), "still running");
      assertEquals(expectedStatus, jvm.process.exitValue(), jvm.output());
      return jvm.output();
    }
  }

  /** All that it has printed so far, on stdout and stderr. */
  String output() throws IOException {
    return Files.readString(log);
  }

  /** Waits until the service listens, and returns the body of its response. */
  String get(String path) throws IOException, InterruptedException {
    URI uri = URI.create("http://127.0.0.1:" + awaitOutput(LISTENING).group(1) + path);
    HttpResponse<String> response =
        client.send(
            HttpRequest.newBuilder(uri).timeout(PATIENCE).build(),
            HttpResponse.BodyHandlers.ofString());
    assertEquals(200, response.statusCode(), output());
    return response.body();
  }

  /** Waits until it has printed a match of {@code regex}, and returns the first. */
  MatchResult awaitOutput(String regex) throws IOException, InterruptedException {
    Pattern pattern = Pattern.compile(regex);
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      boolean mayPrintMore = process.isAlive() && Instant.now().isBefore(deadline);
      Matcher matcher = pattern.matcher(output());
      if (matcher.find()) {
        return matcher;
      }
      assertTrue(mayPrintMore, "never printed " + regex + ":\n" + output());
      process.waitFor(Duration.ofMillis(50));
    }
  }

  /** Sends SIGTERM, and returns the exit status. */
  int terminate() throws IOException, InterruptedException {
    process.destroy();
    assertTrue(process.waitFor(PATIENCE), "still running:\n" + output());
    return process.exitValue();
  }

  @Override
  public void close() {
    client.shutdownNow();
    process.destroyForcibly().onExit().join();
  }
}
