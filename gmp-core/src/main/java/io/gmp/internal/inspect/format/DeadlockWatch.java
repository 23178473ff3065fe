package io.gmp.internal.inspect.format;

import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;

/**
 * How the thread in {@code Go.main} waits. Any thread of the JVM may yet wake a goroutine, so that
 * all are asleep proves nothing. When they have been for a second, this runs a leak check, and a
 * deadlock is proven if that leaves no goroutine. Otherwise it tries again only after one has run.
 */
public final class DeadlockWatch {
  private static final long LOOK_NANOS = 500_000_000;
  private static final int QUIET_LOOKS = 2;
  private static final int EXIT_STATUS = 2;

  /** Beyond this, a report is grouped. */
  private static final int MAX_PARAGRAPHS = 1_000;

  private final Engine engine;
  private long activity = -1;
  private long quietLooks;

  private DeadlockWatch(Engine engine) {
    this.engine = engine;
  }

  /**
   * Waits for {@code end} to open, keeping the interrupt flag, or ends the JVM on a deadlock. The
   * caller must hold no goroutine's handle: it could cancel that one, which therefore could wake.
   */
  public static void await(Engine engine, Gate end) {
    DeadlockWatch watch = new DeadlockWatch(engine);
    boolean interrupted = false;
    while (!end.isOpen()) {
      try {
        if (!end.await(WaitReason.JOIN, Clock.after(LOOK_NANOS))) {
          watch.look();
        }
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void look() {
    Inspector inspector = Inspector.of(engine);
    long before = activity;
    activity = inspector.activity();
    quietLooks = activity == before && inspector.isIdle() ? quietLooks + 1 : 0;
    if (quietLooks != QUIET_LOOKS || !inspector.areAllAsleep()) {
      return;
    }
    // Another caller's leak check may have taken them all already.
    boolean collected = isEmpty() || inspector.proveLeaks().collected();
    boolean noneLeft = isEmpty();
    if (inspector.activity() != activity) {
      return; // Somebody woke, and may have ended the program.
    }
    if (noneLeft) {
      die(inspector);
    } else if (DebugOptions.current().deadlock()) {
      String why = collected ? "another thread could wake them" : "System.gc() did nothing";
      System.err.print("gmp: all goroutines are asleep, but " + why + "\n\n" + report(inspector));
    }
  }

  private boolean isEmpty() {
    return engine.goroutines().live() == 0;
  }

  private static void die(Inspector inspector) {
    try {
      System.err.print("fatal error: all goroutines are asleep - deadlock!\n\n");
      System.err.print(report(inspector));
      System.err.flush();
    } finally {
      System.exit(EXIT_STATUS);
    }
  }

  private static String report(Inspector inspector) {
    return inspector.gauges().goroutines() + inspector.leaks().total() > MAX_PARAGRAPHS
        ? Dump.grouped(Dump.groups(inspector, Inspector.ALL_FRAMES))
        : Dump.of(inspector);
  }
}
