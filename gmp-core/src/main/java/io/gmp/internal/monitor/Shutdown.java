package io.gmp.internal.monitor;

import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.GoroutineCount;
import io.gmp.internal.sched.Netpoll;
import io.gmp.internal.sched.Probes;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.sched.StackRegistry;
import io.gmp.internal.sched.ThreadStarter;
import io.gmp.internal.sched.Timers;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Closes an engine. {@link GoroutineCount} explains how sysmon learns that the last goroutine has
 * finished. Sysmon then ends the Ms, the stacks and the poller, and lastly itself.
 */
public final class Shutdown {
  private final GoroutineCount goroutines;
  private final StackRegistry stacks;
  private final ThreadStarter threads;
  private final Timers timers;
  private final Netpoll netpoll;
  private final Probes probes;
  private final Resize resize;
  private final Thread sysmon;
  private final Gate ended = new Gate();

  /** Opened, and removed, when sysmon next finds no goroutine. */
  private final AtomicReference<@Nullable Gate> drained = new AtomicReference<>();

  Shutdown(Engine engine, Resize resize, Thread sysmon) {
    goroutines = engine.goroutines();
    stacks = engine.stacks();
    threads = engine.threads();
    timers = engine.timers();
    netpoll = engine.netpoll();
    probes = engine.probes();
    this.resize = resize;
    this.sysmon = sysmon;
  }

  /** Cancels every goroutine of {@code engine}, including those still to start or be spawned. */
  public static void cancelAll(Engine engine) {
    // A goroutine that is starting sees the flag, or the scan sees that goroutine.
    engine.goroutines().beginCancelling();
    for (Stack stack : engine.stacks().snapshot()) {
      G g = stack.goroutine();
      if (g != null) {
        g.cancel();
      }
    }
  }

  /** Waits until the engine's threads have ended, and keeps the interrupt flag. */
  public void awaitEnd() {
    ended.awaitUninterruptibly(WaitReason.SHUTDOWN);
    ThreadStarter.joinUninterruptibly(sysmon);
  }

  /** Waits for the last goroutine of a closed engine; false if the deadline came first. */
  public boolean awaitEnd(long deadline) throws InterruptedException {
    if (!ended.await(WaitReason.SHUTDOWN, deadline) && goroutines.live() != 0) {
      return false;
    }
    awaitEnd();
    return true;
  }

  /** Returns a gate that opens at the next moment when there is no goroutine. */
  public Gate noGoroutines() {
    Gate fresh = new Gate();
    Gate existing = drained.compareAndExchange(null, fresh);
    if (existing != null) {
      return existing;
    }
    goroutines.beginZeroWait();
    return fresh;
  }

  /** Sysmon only. Returns whether it is time to {@link #terminate}. */
  boolean checkDrained() {
    boolean wasClosed = goroutines.isClosed();
    Gate gate = drained.get();
    if ((!wasClosed && gate == null) || goroutines.live() != 0) {
      return false;
    }
    if (gate != null) {
      drained.set(null);
      goroutines.endZeroWait();
      gate.open();
    }
    return wasClosed;
  }

  /** Sysmon only. */
  void terminate() {
    try {
      goroutines.terminate();
      resize.awaitLast();
      threads.joinAll();
      for (Stack stack : stacks.snapshot()) {
        stack.retire();
      }
      netpoll.close();
      timers.end();
      probes.close();
    } finally {
      ended.open();
    }
  }
}
