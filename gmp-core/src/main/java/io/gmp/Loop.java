package io.gmp;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Preemption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One parallel loop. Its workers claim runs of indices from a shared cursor, and size each run by
 * the time that the last one took, so cheap turns come in thousands and dear ones singly. A run
 * that proves much dearer than that is shared out again, once there is nothing else to claim.
 */
final class Loop {
  /** Long enough to hide the cost of a claim, and too short to leave other Ps waiting. */
  private static final long RUN_NANOS = 30_000;

  private static final int MAX_RUN = 1 << 16;
  private static final int MAX_GROWTH = 4;

  /** A run leaves this many like it for each P, in case the turns get dearer. */
  private static final int RUNS_PER_PROC = 4;

  /** How often a run looks whether it should be shared. */
  private static final int STRIDES_PER_RUN = 32;

  private final IntBody body;
  private final Setbacks setbacks = new Setbacks();

  /**
   * Plain, so that the compiler can lift the test out of a stride of trivial turns. A volatile read
   * follows each stride, so it is seen by the next at the latest.
   */
  private boolean stopped;

  Loop(IntBody body) {
    this.body = body;
  }

  /** Runs the loop on the calling goroutine, and on whichever Ps fall idle meanwhile. */
  void runLazily(int from, int to) throws InterruptedException {
    try {
      new Range(from, to).workAndRecruit();
    } catch (Throwable thrown) {
      setbacks.addCallers(thrown);
    }
    setbacks.throwIfAny();
  }

  /** Runs the loop on new goroutines, which claim one index at a time. */
  void runOn(int workers, int from, int to) throws InterruptedException {
    Scheduler scheduler = Go.scheduler();
    Range range = new Range(from, to);
    List<Piece> pieces = new ArrayList<>();
    try {
      while (pieces.size() < workers && !setbacks.any()) {
        pieces.add(scheduler.start(new Piece(scheduler.propagate(() -> range.work(1)))));
      }
    } catch (RuntimeException | Error e) {
      setbacks.add(e);
    }
    Piece.joinAll(pieces, setbacks);
    setbacks.throwIfAny();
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

    /** Whether all is claimed. Unlike the cursor it is written once, and so is cheap to watch. */
    private volatile boolean claimed;

    Range(int from, int to) {
      cursor = new AtomicLong(from);
      end = to;
    }

    /** The second half is a standing invitation: whoever takes it issues the next. */
    void workAndRecruit() throws InterruptedException {
      if (hasWork()) {
        Parallel.invoke(() -> work(MAX_RUN), this::workAndRecruit);
      }
    }

    private boolean hasWork() {
      return !claimed && !stopped && !setbacks.any();
    }

    void work(int maxRun) throws InterruptedException {
      try {
        claimRuns(maxRun);
      } catch (InterruptedException e) {
        stopped = true;
        throw e;
      } catch (Throwable failure) {
        stopped = true;
        setbacks.add(failure);
      }
    }

    private void claimRuns(int maxRun) throws Exception {
      int shares = RUNS_PER_PROC * Go.maxProcs();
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
        Preemption.poll();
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
          new Range(next, to).workAndRecruit();
          return;
        }
      }
    }
  }
}
