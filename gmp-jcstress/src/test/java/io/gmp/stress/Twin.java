package io.gmp.stress;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.openjdk.jcstress.infra.runners.TestList;

/**
 * A deliberate fault in a real source file, with the test that must catch it. The file format is in
 * docs/contributing.md.
 */
record Twin(String name, String text) {
  private static final Path ROOT = Path.of("..");
  private static final Path TESTS = Path.of("src/test/java");
  private static final Pattern EDIT =
      Pattern.compile("(?ms)^--- replace$(.*?)^--- with$(.*?)(?=^--- replace$|\\z)");
  private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();

  /** Shared, so that the class path's jars are opened once for all twins. */
  private static final StandardJavaFileManager FILES =
      JAVAC.getStandardFileManager(null, null, null);

  static List<Twin> matching(String pattern) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/test/twins"))) {
      var twins = Stream.<Twin>builder();
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        String name = file.getFileName().toString().replaceFirst("\\.twin$", "");
        if (Pattern.compile(pattern).matcher(name).find()) {
          twins.add(new Twin(name, Files.readString(file)));
        }
      }
      return twins.build().toList();
    }
  }

  Path source() {
    return ROOT.resolve(header("source"));
  }

  /** The source with the fault in it. Line breaks and indentation need not match. */
  String mutatedSource() throws IOException {
    String original = Files.readString(source());
    String mutated = original;
    for (Matcher edit = EDIT.matcher(text); edit.find(); ) {
      String old = edit.group(1).strip();
      Pattern words =
          Pattern.compile(
              Stream.of(old.split("\\s+")).map(Pattern::quote).collect(joining("\\s+")));
      assertEquals(
          1, words.matcher(mutated).results().count(), name + ": occurrences of `" + old + "`");
      mutated =
          words.matcher(mutated).replaceFirst(Matcher.quoteReplacement(edit.group(2).strip()));
    }
    assertNotEquals(original, mutated, name + " changes nothing");
    return mutated;
  }

  /** Compiles the mutated source against the real classes. */
  void compileTo(Path classes) throws IOException {
    Path file = classes.resolve(source().getFileName());
    Files.writeString(file, mutatedSource());
    var options = List.of("-g", "-proc:none", "-cp", Fork.CLASS_PATH, "-d", classes.toString());
    var errors = new StringWriter();
    boolean compiled =
        JAVAC.getTask(errors, FILES, null, options, null, FILES.getJavaFileObjects(file)).call();
    assertTrue(compiled, name + " does not compile:\n" + errors);
  }

  /** The test's full name: a class, a nested class, or {@code class#method}. */
  String test() throws IOException {
    String test = header("test");
    Path directory = TESTS.relativize(testFile()).getParent();
    return directory.toString().replace(File.separatorChar, '.') + "." + test;
  }

  /** The jcstress tests that {@link #test} names: none if it is a Lincheck test. */
  List<String> jcstressTests() throws IOException {
    if (header("test").contains("LincheckTest")) {
      return List.of();
    }
    String prefix = test() + ".";
    return TestList.tests().stream().filter(t -> (t + ".").startsWith(prefix)).sorted().toList();
  }

  /** Fails unless the test is there to be run. */
  void checkTestExists() throws IOException {
    String code = Files.readString(testFile());
    if (code.contains("@JCStressTest")) {
      assertFalse(jcstressTests().isEmpty(), name + ": no jcstress test " + test());
    } else if (test().contains("#")) {
      assertTrue(code.contains(test().replaceFirst(".*#", " ") + "()"), name + ": no " + test());
    }
  }

  private Path testFile() throws IOException {
    String fileName = header("test").replaceFirst("[.#].*", "") + ".java";
    try (Stream<Path> files = Files.walk(TESTS)) {
      List<Path> found = files.filter(file -> file.endsWith(fileName)).toList();
      assertEquals(1, found.size(), name + ": test files called " + fileName);
      return found.getFirst();
    }
  }

  private String header(String key) {
    Matcher line = Pattern.compile("(?m)^" + key + ":(.+)$").matcher(text);
    assertTrue(line.find(), name + " has no `" + key + ":` line");
    return line.group(1).strip();
  }
}
