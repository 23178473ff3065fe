package io.gmp.stress;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.gmp.stress.Fork.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.openjdk.jcstress.Main;
import org.openjdk.jcstress.infra.runners.TestList;

/** Runs the jcstress tests whose names match {@code -Dstress}, by default all of them. */
class JcstressTest {
  private static final String PATTERN = System.getProperty("stress", "");

  /** The tests share this much time, however many there are. */
  private static final Duration BUDGET = Duration.ofSeconds(90);

  private static final Duration HARD_LIMIT = Duration.ofMinutes(3);
  private static final Duration FORK_COST = Duration.ofMillis(700);
  private static final int MIN_MILLIS = 100;
  private static final int MAX_MILLIS = 2_000;

  private final long start = System.nanoTime();
  private int testsLeft;
  private int filesLeft;

  @TestFactory
  @DisabledIfSystemProperty(named = "deep", matches = "true")
  Stream<DynamicTest> inOneConfiguration() {
    List<String> names = selected();
    Map<String, List<String>> files =
        names.stream().collect(groupingBy(JcstressTest::fileOf, TreeMap::new, toList()));
    testsLeft = names.size();
    filesLeft = files.size();
    return files.keySet().stream().map(file -> dynamicTest(file, () -> run(files.get(file))));
  }

  @Test
  @EnabledIfSystemProperty(named = "deep", matches = "true")
  void inEveryConfiguration() throws Exception {
    System.out.println("Running jcstress's whole matrix on " + selected().size() + " tests");
    String mode = System.getProperty("stress.mode", "quick");
    List<String> args = List.of("-t", ".*(" + PATTERN + ")", "-m", mode, "-r", "jcstress-report");
    Fork fork = Fork.run(List.of(), Duration.ofDays(1), Main.class, args);
    assertEquals(Verdict.PASSED, fork.verdict(), fork.output());
    // With no usable JVM configuration the launcher runs nothing, yet exits normally.
    assertFalse(fork.output().contains("FATAL"), fork.output());
  }

  private static List<String> selected() {
    List<String> names =
        TestList.tests().stream().filter(Pattern.compile(PATTERN).asPredicate()).sorted().toList();
    assertFalse(names.isEmpty(), "No jcstress test matches " + PATTERN);
    return names;
  }

  private static String fileOf(String test) {
    return test.replaceFirst("(\\.[A-Z]\\w*)\\..*", "$1");
  }

  /** Runs the tests of one file in one JVM, for their share of the time that is left. */
  private void run(List<String> names) throws Exception {
    Duration spent = Duration.ofNanos(System.nanoTime() - start);
    long share =
        BUDGET.minus(spent).minus(FORK_COST.multipliedBy(filesLeft)).toMillis() / testsLeft;
    filesLeft--;
    testsLeft -= names.size();
    for (String name : names) {
      assertTrue(
          TestList.getInfo(name).threads() <= 2,
          "Each actor needs a core, and CI has two: split the race into pairs or use Lincheck");
    }
    Integer asked = Integer.getInteger("stress.millis");
    long millis = asked != null ? asked : Math.clamp(share, MIN_MILLIS, MAX_MILLIS);
    Duration limit =
        asked != null ? HARD_LIMIT.plusMillis(millis * names.size()) : HARD_LIMIT.minus(spent);
    assertTrue(limit.isPositive(), "Not run: earlier tests took all of " + HARD_LIMIT);

    List<String> args = Stream.concat(Stream.of("" + millis, "1"), names.stream()).toList();
    Fork fork = Fork.run(List.of(), limit, JcstressMain.class, args);
    assertEquals(Verdict.PASSED, fork.verdict(), fork.output());
    System.out.print(fork.output());
  }
}
