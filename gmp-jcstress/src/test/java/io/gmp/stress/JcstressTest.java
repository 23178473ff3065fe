package io.gmp.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.gmp.stress.Fork.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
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
  private static final Duration BUDGET = Duration.ofSeconds(100);

  private static final Duration HARD_LIMIT = Duration.ofMinutes(3);
  private static final int FORK_COST_MILLIS = 700;
  private static final int MIN_MILLIS = 100;
  private static final int MAX_MILLIS = 2_000;

  private final long start = System.nanoTime();

  @TestFactory
  @DisabledIfSystemProperty(named = "deep", matches = "true")
  Stream<DynamicTest> inOneConfiguration() {
    List<String> names = selected();
    return IntStream.range(0, names.size())
        .mapToObj(i -> dynamicTest(names.get(i), () -> run(names.get(i), names.size() - i)));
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

  private void run(String name, int testsLeft) throws Exception {
    assertTrue(
        TestList.getInfo(name).threads() <= 2,
        "Each actor needs a core, and CI has two: split the race into pairs or use Lincheck");
    Duration spent = Duration.ofNanos(System.nanoTime() - start);
    long share = BUDGET.minus(spent).toMillis() / testsLeft - FORK_COST_MILLIS;
    Integer asked = Integer.getInteger("stress.millis");
    int millis = asked != null ? asked : Math.clamp(share, MIN_MILLIS, MAX_MILLIS);
    Duration limit = asked != null ? HARD_LIMIT.plusMillis(asked) : HARD_LIMIT.minus(spent);
    assertTrue(limit.isPositive(), "Not run: earlier tests took all of " + HARD_LIMIT);

    Fork fork = Fork.run(List.of(), limit, JcstressMain.class, List.of("" + millis, "1", name));
    assertEquals(Verdict.PASSED, fork.verdict(), fork.output());
    System.out.print(fork.output());
  }
}
