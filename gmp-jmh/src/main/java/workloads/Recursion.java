package workloads;

import java.util.function.LongSupplier;

/** Fibonacci by the definition: nothing but calls. */
public final class Recursion implements LongSupplier {
  @Override
  public long getAsLong() {
    return fib(22);
  }

  private static int fib(int n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
  }
}
