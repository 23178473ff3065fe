package io.gmp.bench.parallel;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.PoolState;
import java.util.concurrent.RecursiveTask;
import org.openjdk.jmh.annotations.Benchmark;

/** fib(28) with a fork at every call: the cost of forking and nothing else. */
public class Fib extends Work {
  private static final int N = 28;
  private static final int ANSWER = 317_811;

  @Benchmark
  public long gmp() throws InterruptedException {
    return check(ANSWER, Go.scheduler().call(() -> fib(N)));
  }

  /** Pieces that hold their own results, as a RecursiveTask does: less to allocate. */
  @Benchmark
  public long gmpObjects() throws InterruptedException {
    var root = new FibPiece(N);
    Go.scheduler().run(root);
    return check(ANSWER, root.result);
  }

  @Benchmark
  public long forkJoin(PoolState state) throws InterruptedException {
    return check(ANSWER, Pools.call(state, new FibTask(N)::compute));
  }

  private static int fib(int n) throws InterruptedException {
    if (n < 2) {
      return n;
    }
    int[] parts = new int[2];
    Parallel.invoke(() -> parts[0] = fib(n - 1), () -> parts[1] = fib(n - 2));
    return parts[0] + parts[1];
  }

  private static final class FibPiece implements Body {
    private final int n;
    int result;

    FibPiece(int n) {
      this.n = n;
    }

    @Override
    public void execute() throws InterruptedException {
      if (n < 2) {
        result = n;
        return;
      }
      var first = new FibPiece(n - 1);
      var second = new FibPiece(n - 2);
      Parallel.invoke(first, second);
      result = first.result + second.result;
    }
  }

  @SuppressWarnings("serial")
  private static final class FibTask extends RecursiveTask<Integer> {
    private final int n;

    FibTask(int n) {
      this.n = n;
    }

    @Override
    protected Integer compute() {
      if (n < 2) {
        return n;
      }
      var second = new FibTask(n - 2);
      second.fork();
      return new FibTask(n - 1).compute() + second.join();
    }
  }
}
