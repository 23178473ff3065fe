package io.gmp.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.gmp.stress.Fork.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Proves that the tests can see faults: each twin that {@code -Dtwin} matches must be caught. */
@EnabledIfSystemProperty(named = "twin", matches = ".*")
class BrokenTwinsTest {
  private static final String FIRST_ROUND_MILLIS = "600";
  private static final String ROUNDS = "5";
  private static final Duration LIMIT = Duration.ofMinutes(5);
  private static final int REPORTED_LINES = 20;

  @TestFactory
  Stream<DynamicTest> everyTwinIsCaught(@TempDir Path work) throws IOException {
    List<Twin> twins = Twin.matching(System.getProperty("twin"));
    assertFalse(twins.isEmpty(), "No twin matches " + System.getProperty("twin"));
    return twins.stream()
        .map(
            twin -> dynamicTest(twin.name(), () -> run(twin, Files.createTempDirectory(work, ""))));
  }

  private static void run(Twin twin, Path classes) throws Exception {
    twin.checkTestExists();
    twin.compileTo(classes);
    Fork fork;
    if (twin.jcstressTests().isEmpty()) {
      fork = Fork.run(List.of(classes), LIMIT, LincheckMain.class, List.of(twin.test()));
    } else {
      var args = new ArrayList<>(List.of(FIRST_ROUND_MILLIS, ROUNDS));
      args.addAll(twin.jcstressTests());
      fork = Fork.run(List.of(classes), LIMIT, JcstressMain.class, args);
    }
    assertEquals(
        Verdict.VIOLATION, fork.verdict(), twin.name() + " was not caught:\n" + fork.output());
    System.out.println("Caught " + twin.name());
    fork.output().lines().limit(REPORTED_LINES).forEach(line -> System.out.println("  " + line));
  }
}
