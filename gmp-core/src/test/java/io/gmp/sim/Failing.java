package io.gmp.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;

/** Runs bodies that must fail. */
final class Failing {
  private Failing() {}

  /** Returns the report of a body that fails by itself, having checked that it has those parts. */
  static String report(Body body, String... parts) {
    String report =
        assertThrows(AssertionError.class, () -> Simulation.explore(200, body)).getMessage();
    assertHas(report, parts);
    return report;
  }

  /** Returns the report attached to what a goroutine threw. */
  static String attachedTo(Throwable thrown) {
    assertEquals(1, thrown.getSuppressed().length);
    return thrown.getSuppressed()[0].getMessage();
  }

  static long seedIn(String report) {
    return Long.parseLong(report.replaceFirst("(?s).*-Dgmp.sim.seed=(-?\\d+).*", "$1"));
  }

  static void assertHas(String report, String... parts) {
    for (String part : parts) {
      assertTrue(report.contains(part), () -> "no \"" + part + "\" in:\n" + report);
    }
  }
}
