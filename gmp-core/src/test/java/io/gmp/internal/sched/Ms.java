package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertFalse;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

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
    return of(engine).stream().filter(m -> m.loss() == M.Loss.OVERRUN).count();
  }

  /** In an engine that has no threads, gives the idle {@code p} to an M that never starts. */
  public static void occupy(Engine engine, P p) {
    M m = new M(engine, "m", engine.idle.takeP(p, false));
    m.acceptNextP();
    m.guard.leave();
  }

  /** Makes an {@link #occupy occupied} P look as if it had switched goroutines. */
  public static void dispatch(P p) {
    p.schedTick++;
  }

  /** As {@link #dispatch}, from runnext, which goes on with the slice. */
  public static void dispatchNext(P p) {
    p.nextTick++;
  }

  public static boolean isSliceOver(P p) {
    return p.sliceExpired;
  }

  public static boolean isAskedToYield(P p) {
    return p.m.preempt;
  }

  /** Waits until sysmon, which must be awake, has had that many chances to act. */
  static void awaitSysmonPasses(Engine engine, int count) {
    for (int i = 0; i < count; i++) {
      long before = engine.timers.roughNow();
      Await.until(() -> engine.timers.roughNow() != before);
    }
  }

  /** Passes safe points until the calling goroutine has a P. */
  static void awaitP() {
    while (M.current().guard.isLost()) {
      assertFalse(Thread.currentThread().isInterrupted(), "no safe point gave it a P");
      Go.checkpoint();
    }
  }

  /** Starts a hog that has its P and that sysmon cannot take for blocked, and returns its M. */
  static M startHog(Scheduler scheduler, Hogs hogs) {
    CompletableFuture<M> carrier = new CompletableFuture<>();
    int before = hogs.started();
    scheduler.spawn(
        () -> {
          carrier.complete(holdP());
          hogs.spin();
        });
    hogs.awaitStarted(before + 1);
    return carrier.join();
  }

  /**
   * Returns the caller's M once that has a P, which no pause or wait in the JVM can then cost it.
   */
  static M holdP() {
    do {
      awaitP();
      OsProbe.hideCurrentThread();
    } while (M.current().guard.isLost());
    return M.current();
  }

  /** Makes work wait, and computes until the calling goroutine has lost its P for that. */
  static void computeUntilRetaken() {
    M m = M.current();
    m.engine.spawner.trySpawn(new Nothing()); // Unlike a spawn, it is not a safe point.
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
