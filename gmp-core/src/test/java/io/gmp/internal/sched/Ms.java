package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertFalse;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.internal.Launcher;
import io.gmp.internal.jdk.VirtualThreads;
import java.util.Arrays;
import java.util.List;

/** What tests need to know about an engine's threads. */
public final class Ms {
  private Ms() {}

  /** Returns the live Ms. Unlike a thread dump, it does not stop them. */
  static List<M> of(Engine engine) {
    Thread[] threads = new Thread[2 * ThreadStarter.GROUP.activeCount() + 16];
    return Arrays.stream(threads, 0, ThreadStarter.GROUP.enumerate(threads))
        .filter(thread -> thread instanceof M m && m.engine == engine)
        .map(M.class::cast)
        .toList();
  }

  static long overrunning(Engine engine) {
    return of(engine).stream().filter(m -> m.loss == M.Loss.OVERRUN).count();
  }

  /** Passes safe points until the calling goroutine has a P. */
  static void awaitP() {
    while (M.current().guard.isLost()) {
      assertFalse(Thread.currentThread().isInterrupted(), "no safe point gave it a P");
      Go.checkpoint();
    }
  }

  /** Makes work wait, and computes until the calling goroutine has lost its P for that. */
  static void computeUntilRetaken() {
    M m = M.current();
    new Launcher(m.engine, Nothing::new).launch(); // Unlike a spawn, it is not a safe point.
    while (!m.guard.isLost()) {
      Thread.onSpinWait();
    }
  }

  /** Runs {@code body} unable to unmount, as under a native frame. */
  static void pinned(Body body) throws Exception {
    VirtualThreads.pin();
    try {
      body.execute();
    } finally {
      VirtualThreads.unpin();
    }
  }

  /** Queues on {@code p}, which the caller owns, a goroutine with which its M ends. */
  public static void queueLast(P p, Runnable body) {
    p.queue.add(
        new G() {
          @Override
          protected void execute() {
            M.current().exitAfterGoroutine = true;
            body.run();
          }

          @Override
          protected void failed(Throwable failure) {}
        });
  }

  static final class Nothing extends G {
    @Override
    protected void execute() {}

    @Override
    protected void failed(Throwable failure) {}
  }
}
