package io.gmp.bench.parallel;

import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.PoolState;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.RecursiveAction;
import org.openjdk.jmh.annotations.Benchmark;

/**
 * Sorts 262,144 ints. Everybody sorts runs of 32 by insertion. gmp forks all the way down to those;
 * ForkJoinPool stops forking at the cut-off in its name.
 */
public class MergeSort extends Work {
  private static final int SIZE = 1 << 18;
  private static final int RUN = 32;

  private final int[] input = new SplittableRandom(1).ints(SIZE).toArray();
  private final int[] sorted = Arrays.stream(input).sorted().toArray();
  private final int[] data = new int[SIZE];
  private final int[] scratch = new int[SIZE];

  @Benchmark
  public long gmp() throws InterruptedException {
    System.arraycopy(input, 0, data, 0, SIZE);
    Go.scheduler().run(() -> sort(0, SIZE));
    return check(-1, Arrays.mismatch(sorted, data));
  }

  @Benchmark
  public long forkJoin256(PoolState state) throws InterruptedException {
    return forkJoin(state, 256);
  }

  @Benchmark
  public long forkJoin4096(PoolState state) throws InterruptedException {
    return forkJoin(state, 4096);
  }

  @Benchmark
  public long forkJoin32768(PoolState state) throws InterruptedException {
    return forkJoin(state, 32768);
  }

  private long forkJoin(PoolState state, int cutOff) throws InterruptedException {
    System.arraycopy(input, 0, data, 0, SIZE);
    Pools.call(state, new Sort(0, SIZE, cutOff)::invoke);
    return check(-1, Arrays.mismatch(sorted, data));
  }

  private void sort(int from, int to) throws InterruptedException {
    if (to - from <= RUN) {
      insertionSort(from, to);
      return;
    }
    int middle = (from + to) >>> 1;
    Parallel.invoke(() -> sort(from, middle), () -> sort(middle, to));
    merge(from, middle, to);
  }

  private void sortSerially(int from, int to) {
    if (to - from <= RUN) {
      insertionSort(from, to);
      return;
    }
    int middle = (from + to) >>> 1;
    sortSerially(from, middle);
    sortSerially(middle, to);
    merge(from, middle, to);
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      int value = data[i];
      int hole = i;
      for (; hole > from && data[hole - 1] > value; hole--) {
        data[hole] = data[hole - 1];
      }
      data[hole] = value;
    }
  }

  private void merge(int from, int middle, int to) {
    System.arraycopy(data, from, scratch, from, middle - from);
    int left = from;
    int right = middle;
    int out = from;
    while (left < middle && right < to) {
      data[out++] = scratch[left] <= data[right] ? scratch[left++] : data[right++];
    }
    System.arraycopy(scratch, left, data, out, middle - left);
  }

  @SuppressWarnings("serial")
  private final class Sort extends RecursiveAction {
    private final int from;
    private final int to;
    private final int cutOff;

    Sort(int from, int to, int cutOff) {
      this.from = from;
      this.to = to;
      this.cutOff = cutOff;
    }

    @Override
    protected void compute() {
      if (to - from <= cutOff) {
        sortSerially(from, to);
        return;
      }
      int middle = (from + to) >>> 1;
      invokeAll(new Sort(from, middle, cutOff), new Sort(middle, to, cutOff));
      merge(from, middle, to);
    }
  }
}
