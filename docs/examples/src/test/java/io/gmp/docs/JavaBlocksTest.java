package io.gmp.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Every Java block in the README and the docs is an excerpt of an example or a test, so the build
 * compiles and runs it. White space may differ, and a {@code // ...} line skips ahead in the file.
 */
class JavaBlocksTest {
  private static final Path ROOT = Path.of("../..");
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?msi)^ *```java *$(.*?)^ *```");
  private static final Pattern GAP = Pattern.compile("(?m)^\\s*// \\.\\.\\.$");

  @Test
  void everyBlockIsAnExcerpt() throws IOException {
    List<String> sources = sourcesThatRun();
    var strays = new ArrayList<String>();
    for (Path page : pages()) {
      for (Matcher match = JAVA_BLOCK.matcher(Files.readString(page)); match.find(); ) {
        String block = match.group(1);
        if (sources.stream().noneMatch(source -> isExcerpt(block, source))) {
          strays.add(ROOT.relativize(page) + ":" + block);
        }
      }
    }
    assertEquals(List.of(), strays, "Java blocks that are in no example or test");
  }

  @Test
  void anExcerptKeepsTheOrderAndMarksItsGaps() {
    String source = squeeze("a();\n  b(\n1);\nc();");
    assertTrue(isExcerpt("b(1);\nc();", source));
    assertTrue(isExcerpt("a();\n// ...\nc();", source));
    assertFalse(isExcerpt("a();\nc();", source));
    assertFalse(isExcerpt("c();\n// ...\na();", source));
  }

  private static boolean isExcerpt(String block, String squeezedSource) {
    int from = 0;
    for (String piece : GAP.splitAsStream(block).map(JavaBlocksTest::squeeze).toList()) {
      int at = squeezedSource.indexOf(piece, from);
      if (at < 0) {
        return false;
      }
      from = at + piece.length();
    }
    return true;
  }

  static List<Path> pages() throws IOException {
    List<Path> pages = new ArrayList<>(find(ROOT, 1, ".md"));
    pages.addAll(find(ROOT.resolve("docs"), 2, ".md"));
    return pages;
  }

  static List<Path> testSources() throws IOException {
    var files = new ArrayList<Path>();
    for (Path pom : find(ROOT, 4, "pom.xml")) {
      Path tests = pom.resolveSibling("src/test/java");
      if (Files.isDirectory(tests)) {
        files.addAll(find(tests, Integer.MAX_VALUE, ".java"));
      }
    }
    return files;
  }

  private static List<String> sourcesThatRun() throws IOException {
    var files = new ArrayList<>(ExamplesTest.examples());
    files.addAll(testSources());
    var sources = new ArrayList<String>();
    for (Path file : files) {
      sources.add(squeeze(Files.readString(file)));
    }
    return sources;
  }

  private static List<Path> find(Path directory, int depth, String suffix) throws IOException {
    try (Stream<Path> files = Files.walk(directory, depth)) {
      return files.filter(file -> file.toString().endsWith(suffix)).toList();
    }
  }

  private static String squeeze(String code) {
    return code.replaceAll("\\s+", "");
  }
}
