package io.gmp.testing;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A main class in a JVM of its own, for what concerns the whole process. */
public final class ChildProgram implements AutoCloseable {
  /** How a program ended. {@code out} has its lines joined by spaces. */
  public record Result(int status, String out, String err) {
    /** The result of a program that prints {@code out} and nothing else. */
    public static Result success(String out) {
      return new Result(0, out, "");
    }
  }

  private final Path out = Files.createTempFile("gmp", ".out");
  private final Path err = Files.createTempFile("gmp", ".err");
  private final Process process;

  public ChildProgram(Class<?> main, Map<String, String> environment, String... flags)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-ea", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(flags)); // Last, so that they can override the others.
    command.add(main.getName());
    ProcessBuilder builder = new ProcessBuilder(command);
    builder
        .environment()
        .keySet()
        .removeAll(Set.of("GOMAXPROCS", "GODEBUG", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    builder.environment().putAll(environment);
    process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  public static Result run(Class<?> main, String... flags) throws Exception {
    return run(main, Map.of(), flags);
  }

  public static Result run(Class<?> main, Map<String, String> environment, String... flags)
      throws Exception {
    try (ChildProgram child = new ChildProgram(main, environment, flags)) {
      return child.finish();
    }
  }

  /** Waits until the program has printed {@code text}, and fails if it ends first. */
  public void awaitOutput(String text) {
    Await.until(() -> !process.isAlive() || read(out).contains(text));
    assertTrue(read(out).contains(text), () -> read(out) + read(err));
  }

  /** Sends a line to the program's standard input. */
  public void type(String line) throws IOException {
    process.outputWriter().append(line).append('\n').flush();
  }

  /** Stops the whole process for that long, as a debugger or a frozen container does. */
  public void pause(long millis) throws IOException, InterruptedException {
    signal("STOP");
    try {
      Thread.sleep(millis);
    } finally {
      signal("CONT");
    }
  }

  private void signal(String name) throws IOException, InterruptedException {
    if (process.isAlive()) {
      int status =
          new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor();
      assertTrue(status == 0 || !process.isAlive(), "could not send SIG" + name);
    }
  }

  public Result finish() {
    try {
      int status = process.waitFor();
      return new Result(status, String.join(" ", read(out).lines().toList()), read(err));
    } catch (InterruptedException e) {
      throw new AssertionError("the program did not end: " + read(out) + read(err), e);
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.delete(out);
    Files.delete(err);
  }
}
