package io.gmp.bench.parallel;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.PoolState;
import java.util.concurrent.RecursiveTask;
import org.openjdk.jmh.annotations.Benchmark;

/** Counts the solutions of 12 queens. Each choice forks: this square, or one of the others. */
public class Queens extends Work {
  private static final int FULL = (1 << 12) - 1;
  private static final int SOLUTIONS = 14_200;
  private static final Board EMPTY = new Board(0, 0, 0, FULL);

  /** Bit sets of the attacked squares of the next row, and of those still to try in it. */
  private record Board(int columns, int left, int right, int choices) {
    Board takeFirst() {
      int square = Integer.lowestOneBit(choices);
      int taken = columns | square;
      int nextLeft = (left | square) << 1;
      int nextRight = (right | square) >> 1;
      return new Board(taken, nextLeft, nextRight, FULL & ~(taken | nextLeft | nextRight));
    }

    Board skipFirst() {
      return new Board(columns, left, right, choices & (choices - 1));
    }
  }

  @Benchmark
  public long gmp() throws InterruptedException {
    return check(SOLUTIONS, Go.scheduler().call(() -> solve(EMPTY)));
  }

  /** Pieces that hold their own results, as a RecursiveTask does: less to allocate. */
  @Benchmark
  public long gmpObjects() throws InterruptedException {
    var root = new SolvePiece(EMPTY);
    Go.scheduler().run(root);
    return check(SOLUTIONS, root.result);
  }

  @Benchmark
  public long forkJoin(PoolState state) throws InterruptedException {
    return check(SOLUTIONS, Pools.call(state, new Solve(EMPTY)::compute));
  }

  private static int solve(Board board) throws InterruptedException {
    if (board.choices == 0) {
      return board.columns == FULL ? 1 : 0;
    }
    int[] parts = new int[2];
    Parallel.invoke(
        () -> parts[0] = solve(board.takeFirst()), () -> parts[1] = solve(board.skipFirst()));
    return parts[0] + parts[1];
  }

  private static final class SolvePiece implements Body {
    private final Board board;
    int result;

    SolvePiece(Board board) {
      this.board = board;
    }

    @Override
    public void execute() throws InterruptedException {
      if (board.choices == 0) {
        result = board.columns == FULL ? 1 : 0;
        return;
      }
      var first = new SolvePiece(board.takeFirst());
      var second = new SolvePiece(board.skipFirst());
      Parallel.invoke(first, second);
      result = first.result + second.result;
    }
  }

  @SuppressWarnings("serial")
  private static final class Solve extends RecursiveTask<Integer> {
    private final Board board;

    Solve(Board board) {
      this.board = board;
    }

    @Override
    protected Integer compute() {
      if (board.choices == 0) {
        return board.columns == FULL ? 1 : 0;
      }
      var second = new Solve(board.skipFirst());
      second.fork();
      return new Solve(board.takeFirst()).compute() + second.join();
    }
  }
}
