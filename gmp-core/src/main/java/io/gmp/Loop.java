package io.gmp;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Preemption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One parallel loop. Its workers claim runs of indices from a shared cursor, and size each run by
 * the time that the last one took, so cheap turns come in thousands and dear ones singly.
 */
final class Loop {
  /** Long enough to hide the cost of a claim, and too short to leave other Ps waiting. */
  private static final long RUN_NANOS = 30_000;

  private static final int MAX_RUN = 1 << 16;
  private static final int MAX_GROWTH = 4;

  /** A run leaves this many like it for each P, in case the turns get dearer. */
  private static final int RUNS_PER_PROC = 4;

  private final AtomicLong cursor;
  private final int end;
  private final IntBody body;
  private final Setbacks setbacks = new Setbacks();

  /**
   * Plain, so that the compiler can lift the test out of a run of trivial turns. Each claim is a
   * fence, so it is seen by the next run at the latest.
   */
  private boolean stopped;

  Loop(int from, int to, IntBody body) {
    cursor = new AtomicLong(from);
    end = to;
    this.body = body;
  }

  /** Runs the loop on the calling goroutine, and on whichever Ps fall idle meanwhile. */
  void runLazily() throws InterruptedException {
    try {
      workAndRecruit();
    } catch (Throwable thrown) {
      setbacks.addCallers(thrown);
    }
    setbacks.throwIfAny();
  }

  /** The second half is a standing invitation: whoever takes it issues the next. */
  private void workAndRecruit() throws InterruptedException {
    if (hasWork()) {
      Parallel.invoke(() -> work(MAX_RUN), this::workAndRecruit);
    }
  }

  /** Runs the loop on new goroutines, which claim one index at a time. */
  void runOn(int workers) throws InterruptedException {
    Scheduler scheduler = Go.scheduler();
    List<Piece> pieces = new ArrayList<>();
    try {
      while (pieces.size() < workers && !setbacks.any()) {
        pieces.add(scheduler.start(new Piece(scheduler.propagate(() -> work(1)))));
      }
    } catch (RuntimeException | Error e) {
      setbacks.add(e);
    }
    Piece.joinAll(pieces, setbacks);
    setbacks.throwIfAny();
  }

  private boolean hasWork() {
    return cursor.get() < end && !stopped && !setbacks.any();
  }

  private void work(int maxRun) throws InterruptedException {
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
      if (from < to) {
        run((int) from, (int) to);
      }
      Preemption.poll();
      long now = Clock.now();
      long fitting = Math.min(length * RUN_NANOS / Math.max(now - began, 1), length * MAX_GROWTH);
      length = Math.clamp(Math.min(fitting, (end - to) / shares), 1, maxRun);
      began = now;
    }
  }

  private void run(int from, int to) throws Exception {
    IntBody turn = body;
    for (int i = from; i < to && !stopped; i++) {
      turn.execute(i);
    }
  }
}
