package io.gmp.bench.parallel;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.PoolState;
import java.util.concurrent.RecursiveTask;
import org.openjdk.jmh.annotations.Benchmark;

/** Counts a tree whose every node gives a tenth of its leaves to one child, chosen by a hash. */
public class UnbalancedTree extends Work {
  private static final int LEAVES = 500_000;

  @Benchmark
  public long gmp() throws InterruptedException {
    return check(LEAVES, Go.scheduler().call(() -> count(0, LEAVES)));
  }

  /** Pieces that hold their own results, as a RecursiveTask does: less to allocate. */
  @Benchmark
  public long gmpObjects() throws InterruptedException {
    var root = new CountPiece(0, LEAVES);
    Go.scheduler().run(root);
    return check(LEAVES, root.result);
  }

  @Benchmark
  public long forkJoin(PoolState state) throws InterruptedException {
    return check(LEAVES, Pools.call(state, new Count(0, LEAVES)::compute));
  }

  private static int split(int from, int to) {
    int tenth = Math.max((to - from) / 10, 1);
    return (from * 31 + to) * 0x9E3779B9 < 0 ? from + tenth : to - tenth;
  }

  private static int count(int from, int to) throws InterruptedException {
    if (to - from == 1) {
      return 1;
    }
    int middle = split(from, to);
    int[] parts = new int[2];
    Parallel.invoke(() -> parts[0] = count(from, middle), () -> parts[1] = count(middle, to));
    return parts[0] + parts[1];
  }

  private static final class CountPiece implements Body {
    private final int from;
    private final int to;
    int result;

    CountPiece(int from, int to) {
      this.from = from;
      this.to = to;
    }

    @Override
    public void execute() throws InterruptedException {
      if (to - from == 1) {
        result = 1;
        return;
      }
      int middle = split(from, to);
      var first = new CountPiece(from, middle);
      var second = new CountPiece(middle, to);
      Parallel.invoke(first, second);
      result = first.result + second.result;
    }
  }

  @SuppressWarnings("serial")
  private static final class Count extends RecursiveTask<Integer> {
    private final int from;
    private final int to;

    Count(int from, int to) {
      this.from = from;
      this.to = to;
    }

    @Override
    protected Integer compute() {
      if (to - from == 1) {
        return 1;
      }
      int middle = split(from, to);
      var second = new Count(middle, to);
      second.fork();
      return new Count(from, middle).compute() + second.join();
    }
  }
}
