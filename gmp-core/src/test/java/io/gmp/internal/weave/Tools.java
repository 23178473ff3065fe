package io.gmp.internal.weave;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** The commands that a user would type around the weaver. */
final class Tools {
  private static final Pattern TYPE_NAME = Pattern.compile("public (?:class|interface) (\\w+)");

  private Tools() {}

  /** A command's status, and all that it printed. */
  record Outcome(int status, String output) {
    List<String> lines() {
      assertEquals(0, status, output);
      return output.lines().toList();
    }

    void assertIs(int expectedStatus, String expectedText) {
      assertEquals(expectedStatus, status, output);
      assertTrue(output.contains(expectedText), output);
    }
  }

  /** Compiles the sources into {@code classes}, which it returns. */
  static Path javac(Path classes, List<String> options, String... sources) throws IOException {
    Path directory = Files.createTempDirectory(classes.getParent(), "src");
    var args = new ArrayList<Object>(List.of("-g", "-proc:none", "-d", classes));
    args.addAll(options);
    for (String source : sources) {
      Matcher type = TYPE_NAME.matcher(source);
      String name = type.find() ? type.group(1) : "module-info";
      args.add(Files.writeString(directory.resolve(name + ".java"), source));
    }
    run("javac", args.toArray());
    return classes;
  }

  static void run(String tool, Object... args) {
    var output = new StringWriter();
    var writer = new PrintWriter(output);
    String[] words = strings(args).toArray(String[]::new);
    int status = ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, words);
    assertEquals(0, status, output::toString);
  }

  static Outcome weave(Object... args) {
    var output = new ByteArrayOutputStream();
    var printer = new PrintStream(output, true, UTF_8);
    int status = Weave.run(strings(args), printer, printer);
    return new Outcome(status, output.toString(UTF_8));
  }

  static Outcome java(Path scratch, Object... args) throws IOException, InterruptedException {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(strings(args));
    Path log = Files.createTempFile(scratch, "java", ".log");
    var builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().remove("JAVA_TOOL_OPTIONS"); // The JVM would announce it.
    Process process = builder.start();
    try {
      assertTrue(process.waitFor(2, TimeUnit.MINUTES), "still running: " + command);
      return new Outcome(process.exitValue(), Files.readString(log));
    } finally {
      process.destroyForcibly();
    }
  }

  /** Packs gmp's compiled classes and manifest into a jar in {@code directory}. */
  static Path gmpCoreJar(Path directory) throws URISyntaxException {
    Path jar = directory.resolve("gmp-core.jar");
    run(
        "jar",
        "-c0fm",
        jar,
        "src/main/resources/META-INF/MANIFEST.MF",
        "-C",
        home(Agent.class),
        ".");
    return jar;
  }

  /** The jar or directory that a class came from. */
  static Path home(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private static List<String> strings(Object... args) {
    return Stream.of(args).map(Object::toString).toList();
  }
}
