package io.gmp.bench.parallel;

import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.PoolState;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.RecursiveAction;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;

/**
 * Multiplies two matrices of 384 by 384 doubles, a row at a time. ForkJoinPool stops forking at the
 * number of rows in its name.
 */
public class MatrixProduct extends Work {
  private static final int N = 384;

  private final double[][] left = random(1);
  private final double[][] right = random(2);
  private final long[] rowSums = new long[N];
  private final long expected = sumSerially();

  @Benchmark
  public long gmp() throws InterruptedException {
    Go.scheduler().run(() -> Parallel.forEach(0, N, this::multiplyRow));
    return check(expected, takeSum());
  }

  @Benchmark
  public long forkJoin1(PoolState state) throws InterruptedException {
    return forkJoin(state, 1);
  }

  @Benchmark
  public long forkJoin8(PoolState state) throws InterruptedException {
    return forkJoin(state, 8);
  }

  @Benchmark
  public long forkJoin48(PoolState state) throws InterruptedException {
    return forkJoin(state, 48);
  }

  private long forkJoin(PoolState state, int cutOff) throws InterruptedException {
    Pools.call(state, new Rows(0, N, cutOff)::invoke);
    return check(expected, takeSum());
  }

  /** Whole numbers, so that sums are exact. */
  private static double[][] random(int seed) {
    var random = new SplittableRandom(seed);
    var matrix = new double[N][];
    Arrays.setAll(matrix, _ -> random.ints(N, 1, 100).asDoubleStream().toArray());
    return matrix;
  }

  private void multiplyRow(int i) {
    double[] row = new double[N];
    for (int k = 0; k < N; k++) {
      double factor = left[i][k];
      double[] other = right[k];
      for (int j = 0; j < N; j++) {
        row[j] += factor * other[j];
      }
    }
    long sum = 0;
    for (double cell : row) {
      sum += (long) cell;
    }
    rowSums[i] = sum;
  }

  private long sumSerially() {
    IntStream.range(0, N).forEach(this::multiplyRow);
    return takeSum();
  }

  private long takeSum() {
    long sum = Arrays.stream(rowSums).sum();
    Arrays.fill(rowSums, 0);
    return sum;
  }

  @SuppressWarnings("serial")
  private final class Rows extends RecursiveAction {
    private final int from;
    private final int to;
    private final int cutOff;

    Rows(int from, int to, int cutOff) {
      this.from = from;
      this.to = to;
      this.cutOff = cutOff;
    }

    @Override
    protected void compute() {
      if (to - from <= cutOff) {
        for (int i = from; i < to; i++) {
          multiplyRow(i);
        }
        return;
      }
      int middle = (from + to) >>> 1;
      invokeAll(new Rows(from, middle, cutOff), new Rows(middle, to, cutOff));
    }
  }
}
