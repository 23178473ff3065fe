package io.gmp.bench.harness;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A piece of work timed by JMH. A subclass has one {@code @Benchmark} method for each contender,
 * and the one called {@code gmp} is compared with the rest.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(NANOSECONDS)
@Fork(1)
@Warmup(iterations = 4, time = 400, timeUnit = MILLISECONDS)
@Measurement(iterations = 3, time = 300, timeUnit = MILLISECONDS)
public abstract class Work {
  /** The threads each contender gets. {@link Jvm#flags} sizes the default schedulers to match. */
  @Param({"1", "2"})
  public int procs;

  /** Returns {@code actual}, or fails the benchmark if the contender got the answer wrong. */
  public static long check(long expected, long actual) {
    if (actual != expected) {
      throw new IllegalStateException("Wrong result: expected " + expected + ", got " + actual);
    }
    return actual;
  }
}
