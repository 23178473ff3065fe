package io.gmp.internal.parallel;

import io.gmp.IntBody;
import io.gmp.internal.Access;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One parallel loop. Its workers claim runs of indices from a shared cursor, and size each run by
 * the time that the last one took, so cheap iterations come in thousands and slow ones singly. A
 * run that proves much slower than that is shared out again, once there is nothing else to claim.
 */
public final class Loop {
  /** Long enough to hide the cost of a claim, and too short to leave other Ps waiting. */
  private static final long RUN_NANOS = 30_000;

  private static final int MAX_RUN = 1 << 16;
  private static final int MAX_GROWTH = 4;

  /** A run leaves this many like it for each P, in case the iterations get slower. */
  private static final int RUNS_PER_PROC = 4;

  /** How many times a run checks whether to share its remaining indices. */
  private static final int STRIDES_PER_RUN = 32;

  private final IntBody body;
  private final FirstFailure failures = new FirstFailure();

  /**
   * Plain, so that the compiler can lift the test out of a stride of trivial iterations. A volatile
   * read follows each stride, so it is seen by the next at the latest.
   */
  private boolean stopped;

  private Loop(IntBody body) {
    this.body = body;
  }

  /** Runs a loop on the calling goroutine, and on whichever Ps fall idle meanwhile. */
  public static void run(int from, int to, IntBody body) throws InterruptedException {
    Piece.checkInterrupt();
    if (from < to) {
      Piece.onGoroutine(() -> new Loop(body).runLazily(from, to));
    }
  }

  /** Runs a loop on {@code workers} new goroutines, which claim one index at a time. */
  public static void runOnWorkers(int workers, int count, IntBody body)
      throws InterruptedException {
    Piece.checkInterrupt();
    new Loop(body).runOn(Math.min(workers, count), 0, count);
  }

  private void runLazily(int from, int to) throws InterruptedException {
    try {
      new Range(from, to).workWithHelpers();
    } catch (Throwable thrown) {
      failures.addCallers(thrown);
    }
    failures.throwIfAny();
  }

  private void runOn(int workers, int from, int to) throws InterruptedException {

    Range range = new Range(from, to);
    List<Piece> pieces = new ArrayList<>();
    try {
      while (pieces.size() < workers && !failures.any()) {
        pieces.add(Piece.spawn(() -> range.work(1)));
      }
    } catch (RuntimeException | Error e) {
      failures.add(e);
    }
    Piece.joinAll(pieces, failures);
    failures.throwIfAny();
  }

  private void runTurns(int from, int to) throws Exception {
    IntBody turn = body;
    for (int i = from; i < to && !stopped; i++) {
      turn.execute(i);
    }
  }

  /** The whole loop's indices, or the rest of a run. */
  private final class Range {
    private final AtomicLong cursor;
    private final int end;

    /**
     * Whether every index has been claimed. Unlike the cursor it is written once, and so is cheap
     * to watch.
     */
    private volatile boolean claimed;

    Range(int from, int to) {
      cursor = new AtomicLong(from);
      end = to;
    }

    /** Works on the range, and offers one helper task. An idle P that takes it offers another. */
    void workWithHelpers() throws InterruptedException {
      if (hasWork()) {
        Forks.invoke(() -> work(MAX_RUN), this::workWithHelpers);
      }
    }

    private boolean hasWork() {
      return !claimed && !stopped && !failures.any();
    }

    void work(int maxRun) throws InterruptedException {
      try {
        claimRuns(maxRun);
      } catch (InterruptedException e) {
        stopped = true;
        throw e;
      } catch (Throwable failure) {
        stopped = true;
        failures.add(failure);
      }
    }

    private void claimRuns(int maxRun) throws Exception {
      int shares = RUNS_PER_PROC * Access.currentEngine().maxProcs();
      long length = 1;
      long began = Clock.now();
      while (hasWork()) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        long from = cursor.getAndAdd(length);
        long to = Math.min(from + length, end);
        if (to == end) {
          claimed = true;
        }
        if (from < to) {
          run((int) from, (int) to, began + 2 * RUN_NANOS);
        }
        SafePoint.poll();
        long now = Clock.now();
        long fitting = Math.min(length * RUN_NANOS / Math.max(now - began, 1), length * MAX_GROWTH);
        length = Math.clamp(Math.min(fitting, (end - to) / shares), 1, maxRun);
        began = now;
      }
    }

    private void run(int from, int to, long overdue) throws Exception {
      int stride = Math.ceilDiv(to - from, STRIDES_PER_RUN);
      int next = from;
      while (next < to) {
        int strideEnd = next + Math.min(stride, to - next);
        runTurns(next, strideEnd);
        next = strideEnd;
        if (claimed && next < to && Clock.now() > overdue) {
          new Range(next, to).workWithHelpers();
          return;
        }
      }
    }
  }
}
