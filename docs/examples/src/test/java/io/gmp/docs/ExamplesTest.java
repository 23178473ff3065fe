package io.gmp.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs each example that {@code -Dexample} matches, by default all, in a JVM of its own. It must
 * print what its closing comment says, write nothing to stderr, and end by itself with status 0.
 */
class ExamplesTest {
  private static final Pattern EXPECTED =
      Pattern.compile("(?ms)^// (Output|Unordered output):$\\R(.*)");
  private static final int WATCHDOG_SECONDS = 60;

  static List<Path> examples() throws IOException {
    try (Stream<Path> files = Files.list(Path.of(""))) {
      return files.filter(file -> file.toString().endsWith(".java")).sorted().toList();
    }
  }

  @TestFactory
  Stream<DynamicTest> printsWhatItSays(@TempDir Path work) throws IOException {
    Pattern wanted = Pattern.compile(System.getProperty("example", ""));
    List<Path> examples =
        examples().stream().filter(file -> wanted.matcher(file.toString()).find()).toList();
    assertFalse(examples.isEmpty() && !wanted.pattern().isEmpty(), "No example matches " + wanted);
    return examples.stream().map(file -> dynamicTest(file.toString(), () -> check(file, work)));
  }

  private static void check(Path example, Path work) throws Exception {
    Matcher comment = EXPECTED.matcher(Files.readString(example));
    assertTrue(comment.find(), example + " must end with an `// Output:` comment");
    Stream<String> expected = comment.group(2).lines().map(line -> line.replaceFirst("^// ?", ""));
    Stream<String> actual = run(example.toString().replace(".java", ""), work).lines();
    if (comment.group(1).startsWith("Unordered")) {
      expected = expected.sorted();
      actual = actual.sorted();
    }
    assertEquals(expected.toList(), actual.toList(), example.toString());
  }

  private static String run(String name, Path work) throws Exception {
    Path out = work.resolve(name + ".out");
    Path err = work.resolve(name + ".err");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(java, "-ea", "-cp", System.getProperty("java.class.path"), name)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      process.getOutputStream().close();
      boolean ended = process.waitFor(WATCHDOG_SECONDS, TimeUnit.SECONDS);
      assertEquals("", Files.readString(err), name + "'s stderr");
      assertTrue(ended, name + " hangs, having printed:\n" + Files.readString(out));
      assertEquals(0, process.exitValue(), name + "'s exit status");
      return Files.readString(out);
    } finally {
      process.destroyForcibly();
    }
  }
}
