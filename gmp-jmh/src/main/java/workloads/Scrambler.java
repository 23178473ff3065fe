package workloads;

import java.util.function.LongUnaryOperator;

/** Computes for about 100 ms without blocking. */
public final class Scrambler implements LongUnaryOperator {
  private static final int STEPS = 50_000_000;

  @Override
  public long applyAsLong(long seed) {
    long x = seed;
    for (int i = 0; i < STEPS; i++) {
      x ^= x << 13;
      x ^= x >>> 7;
      x ^= x << 17;
    }
    return x;
  }
}
