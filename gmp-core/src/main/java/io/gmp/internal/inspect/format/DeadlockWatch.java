package io.gmp.internal.inspect.format;

import io.gmp.internal.FatalExit;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;

/**
 * How the thread in {@code Go.main} waits. Any thread of the JVM may yet wake a goroutine, so that
 * all are asleep proves nothing. When they have been for a second, this runs a leak check, and a
 * deadlock is proven if that leaves no goroutine. Otherwise it tries again only after one has run.
 *
 * <p>A leak check is a full collection. Each one that fails makes the next wait four times as long,
 * so a healthy program pays for few, and a deadlock is found within four times its longest quiet
 * spell.
 */
public final class DeadlockWatch {
  private static final long LOOK_NANOS = 500_000_000;
  private static final int FIRST_QUIET_LOOKS = 2;
  private static final int BACK_OFF = 4;

  /** A report of more goroutines than this groups similar ones. */
  private static final int MAX_PARAGRAPHS = 1_000;

  private final Engine engine;
  private long activity = -1;
  private long quietLooks;
  private long quietLooksNeeded = FIRST_QUIET_LOOKS;

  /** The activity at the latest check that proved nothing. */
  private long checkedAt = -1;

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
          FatalExit.blockIfBegun(); // What a panic leaves behind is not a second error.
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
    if (quietLooks != quietLooksNeeded || activity == checkedAt || !inspector.areAllAsleep()) {
      return;
    }
    checkedAt = activity;
    quietLooksNeeded *= BACK_OFF;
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
      FatalExit.begin();
      FatalExit.blockIfBegun();
    }
  }

  private static String report(Inspector inspector) {
    return inspector.gauges().goroutines() + inspector.leaks().total() > MAX_PARAGRAPHS
        ? Dump.grouped(Dump.groups(inspector, Inspector.ALL_FRAMES))
        : Dump.of(inspector);
  }
}
