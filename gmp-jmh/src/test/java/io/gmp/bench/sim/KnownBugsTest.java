package io.gmp.bench.sim;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.sim.Simulation;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code explore} finds each {@link Bug} within 1,000 seeds, and no fault in its fixed twin. */
class KnownBugsTest {
  private static final int SEEDS = 1000;

  @ParameterizedTest
  @EnumSource
  void passesOnceFixed(Bug bug) throws Exception {
    Simulation.explore(SEEDS, bug::runFixed);
  }

  @ParameterizedTest
  @EnumSource
  void isFound(Bug bug) {
    var thrown = assertThrows(Throwable.class, () -> Simulation.explore(SEEDS, bug::runBuggy));
    var printed = new StringWriter();
    thrown.printStackTrace(new PrintWriter(printed));
    String report = printed.toString();
    assertTrue(report.contains(bug.symptom), report);
    assertFalse(report.contains("went differently"), report);
  }
}
