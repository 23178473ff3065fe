package io.gmp.bench.harness;

import java.util.List;

/**
 * A measurement that JMH cannot make: a percentile, memory, idle CPU, a server under load.
 *
 * <p>Each public method of a subclass that takes one {@link Trial} is a contender, and the one
 * called {@code gmp} is compared with the rest. Every trial has a JVM of its own.
 */
public abstract class Experiment {
  /** The numbers of Ps to try. */
  protected List<Integer> procs() {
    return List.of(1, 2);
  }

  /** The values of {@link Trial#setting} to try, such as numbers of connections. */
  protected List<String> settings() {
    return List.of("");
  }

  /** Flags beyond those that every contender gets. */
  protected List<String> jvmFlags(String contender) {
    return List.of();
  }
}
