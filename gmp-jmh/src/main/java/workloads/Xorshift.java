package workloads;

import java.util.function.IntToLongFunction;

/** As many dependent steps as it is asked for, of about 2 ns each. The result is never zero. */
public final class Xorshift implements IntToLongFunction {
  @Override
  public long applyAsLong(int steps) {
    long x = 1;
    for (int step = 0; step < steps; step++) {
      x ^= x << 13;
      x ^= x >>> 7;
      x ^= x << 17;
    }
    return x;
  }
}
