package workloads;

import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** Array arithmetic that the JIT turns into SIMD instructions, on data that fits the L1 cache. */
public final class VectorLoop implements LongSupplier {
  private static final int LENGTH = 2_048;

  private final int[] input = IntStream.range(0, LENGTH).toArray();
  private final int[] output = new int[LENGTH];

  @Override
  public long getAsLong() {
    long sum = 0;
    for (int factor = 0; factor < 100; factor++) {
      scale(input, factor, output);
      sum += output[factor];
    }
    return sum;
  }

  private static void scale(int[] from, int factor, int[] to) {
    for (int i = 0; i < from.length; i++) {
      to[i] = from[i] * factor + 1;
    }
  }
}
