package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Counts live goroutines, and ends the engine.
 *
 * <ol>
 *   <li>{@link #refuseSpawns}: from now on only a live goroutine of this engine can spawn.
 *   <li>So once the count of live goroutines is zero, it stays zero.
 *   <li>Whoever may have brought it there, by finishing without a P or by idling one, wakes sysmon.
 *   <li>Sysmon sees the zero, ends the Ms, the stacks and the poller, and then itself.
 * </ol>
 */
public final class Shutdown {
  private final Engine engine;
  private final Gate ended = new Gate();

  /** Opened, and removed, when sysmon next finds no goroutine. */
  private final AtomicReference<@Nullable Gate> drained = new AtomicReference<>();

  private final SpinLock lastActsLock = new SpinLock();

  /** What diagnostics must do as the engine ends; null once that has begun. */
  private @Nullable List<Runnable> lastActs = new ArrayList<>();

  private volatile boolean closed;
  private volatile boolean cancelling;
  private volatile boolean terminated;

  Shutdown(Engine engine) {
    this.engine = engine;
  }

  /**
   * Returns how many goroutines are live. Under concurrent change it can be too high, never low.
   */
  public long liveGoroutines() {
    long live = 0;
    for (Inbox inbox : engine.global.inboxes()) {
      live -= inbox.ledger.finished();
    }
    for (P p : engine.resize.all()) {
      live -= p.ledger.finished();
    }
    for (Inbox inbox : engine.global.inboxes()) {
      live += inbox.spawned();
    }
    for (P p : engine.resize.all()) {
      live += p.ledger.spawned();
    }
    return live;
  }

  /** Returns whether spawns from outside are refused. */
  public boolean isClosed() {
    return closed;
  }

  boolean isCancelling() {
    return cancelling;
  }

  boolean isTerminated() {
    return terminated;
  }

  RejectedExecutionException rejection() {
    return new RejectedExecutionException(
        "scheduler " + Log.quote(engine.config.name()) + " is closed");
  }

  /** Refuses spawns from outside; the engine ends when its last goroutine has. */
  public void refuseSpawns() {
    closed = true;
    engine.sysmon.wake();
  }

  /** Cancels every goroutine, including those still to start or to be spawned. */
  public void cancelAll() {
    cancelling = true; // Pairs with Lifecycle.begin: it sees this, or the scan sees its goroutine.
    for (Stack stack : engine.stacks.snapshot()) {
      G g = stack.g;
      if (g != null) {
        g.cancel();
      }
    }
  }

  /** Waits until the engine's threads have ended, and keeps the interrupt flag. */
  public void awaitEnd() {
    ended.awaitUninterruptibly(WaitReason.SHUTDOWN);
    engine.sysmon.join();
  }

  /** Waits for the last goroutine of a closed engine; false if the deadline came first. */
  public boolean awaitEnd(long deadline) throws InterruptedException {
    if (!ended.await(WaitReason.SHUTDOWN, deadline) && liveGoroutines() != 0) {
      return false;
    }
    awaitEnd();
    return true;
  }

  /** Returns a gate that opens at the next moment when there is no goroutine. */
  public Gate noGoroutines() {
    Gate fresh = new Gate();
    Gate existing = drained.compareAndExchange(null, fresh);
    engine.sysmon.wake();
    return existing == null ? fresh : existing;
  }

  /** Any thread. Counts goroutines that have ended where there is no P's ledger to count them. */
  void countFinishesWithoutP(int count) {
    Inbox inbox = engine.global.inbox();
    for (int i = 0; i < count; i++) {
      inbox.countFinish();
    }
    VarHandle.fullFence(); // The count and the unlock after it are only releases.
    activityEnded();
  }

  /** Follows a fence; pairs with the write of {@link #closed} before sysmon counts. */
  void activityEnded() {
    if (closed || drained.get() != null) {
      engine.sysmon.wake();
    }
  }

  /** Sysmon only. Returns whether it is time to {@link #terminate}. */
  boolean checkDrained() {
    boolean wasClosed = closed;
    Gate gate = drained.get();
    if ((!wasClosed && gate == null) || liveGoroutines() != 0) {
      return false;
    }
    if (gate != null) {
      drained.set(null);
      gate.open();
    }
    return wasClosed;
  }

  /** Sysmon only. */
  void terminate() {
    try {
      terminated = true;
      engine.resize.awaitLast();
      engine.threads.joinAll();
      for (Stack stack : engine.stacks.snapshot()) {
        stack.retire();
      }
      engine.netpoll.close();
      engine.refugees.passOn();
      engine.timers.bequeath();
      endDiagnostics();
    } finally {
      ended.open();
    }
  }

  /** Has sysmon run {@code action} as the engine ends; returns false if it has ended already. */
  boolean atTermination(Runnable action) {
    lastActsLock.lock();
    try {
      return lastActs != null && lastActs.add(action);
    } finally {
      lastActsLock.unlock();
    }
  }

  /** Undoes {@link #atTermination}. */
  void forget(Runnable action) {
    lastActsLock.lock();
    try {
      if (lastActs != null) {
        lastActs.remove(action);
      }
    } finally {
      lastActsLock.unlock();
    }
  }

  /** Called once, when no goroutine will run again. */
  void endDiagnostics() {
    engine.probes.close();
    List<Runnable> due;
    lastActsLock.lock();
    try {
      due = requireNonNull(lastActs);
      lastActs = null;
    } finally {
      lastActsLock.unlock();
    }
    for (Runnable action : due) {
      action.run();
    }
  }
}
