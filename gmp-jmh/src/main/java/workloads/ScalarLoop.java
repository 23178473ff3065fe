package workloads;

import java.util.Arrays;
import java.util.function.LongSupplier;

/** Counts primes with a sieve: nested loops whose bodies are an instruction or two. */
public final class ScalarLoop implements LongSupplier {
  private final boolean[] composite = new boolean[20_000];

  @Override
  public long getAsLong() {
    Arrays.fill(composite, false);
    long primes = 0;
    for (int n = 2; n < composite.length; n++) {
      if (!composite[n]) {
        primes++;
        for (int multiple = 2 * n; multiple < composite.length; multiple += n) {
          composite[multiple] = true;
        }
      }
    }
    return primes;
  }
}
