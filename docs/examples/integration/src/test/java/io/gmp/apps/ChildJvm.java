package io.gmp.apps;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a class of these tests in a JVM of its own. */
final class ChildJvm {
  private ChildJvm() {}

  /** Returns the command, with both of its output streams as one. */
  static ProcessBuilder command(List<String> flags, Class<?> main, String... args) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-ea", "-XX:TieredStopAtLevel=1"));
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(args));
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().remove("JAVA_TOOL_OPTIONS"); // The JVM would announce it.
    return builder;
  }

  /** Returns all that the JVM printed, on either stream. It must end with status 0. */
  static String run(List<String> flags, Class<?> main, String... args)
      throws IOException, InterruptedException {
    Path log = Files.createTempFile("gmp-child", ".log");
    Process process = command(flags, main, args).redirectOutput(log.toFile()).start();
    try {
      int status = process.waitFor();
      String output = Files.readString(log);
      assertEquals(0, status, output);
      return output;
    } finally {
      process.destroyForcibly();
      Files.delete(log);
    }
  }
}
