package io.gmp.internal.sched;

import org.jspecify.annotations.Nullable;

/**
 * Watches an engine's events, once attached to its {@link Probes}. Unless a method says otherwise
 * it is runtime code, and must also not throw or wake anybody.
 */
public abstract class Probe {
  protected Probe() {}

  // The frequent events.

  /** Returns whether the probe wants the frequent events, which slows every engine a little. */
  protected boolean watchesSwitches() {
    return true;
  }

  /**
   * {@code g} has its id, and is about to be queued or await admission. The caller may hold a lock.
   */
  protected void spawned(G g) {}

  /**
   * On the waker's thread: {@code g} was parked or awaited admission, and is about to be queued.
   */
  protected void readied(G g) {}

  /** {@code m} is about to start or resume {@code g}. */
  protected void runs(M m, G g) {}

  /** {@code stack} has left {@code m}, which has not yet cached, parked or requeued it. */
  protected void unmounted(M m, Stack stack) {}

  /** {@code g} has ended on {@code m}. */
  protected void finished(M m, G g) {}

  /** The owner of {@code thief} has taken goroutines from {@code victim}. */
  protected void stole(P thief, P victim) {}

  /** {@code m} has acquired a P. */
  protected void gotP(M m) {}

  /** Returns whether the probe wants {@link #waited}, which costs each park two clock reads. */
  protected boolean timesWaits() {
    return false;
  }

  /** On the goroutine itself, outside the runtime: one park with that wait code took that long. */
  protected void waited(Stack stack, byte waitCode, long nanos) {}

  // The events that every probe gets. They are rare, or concern only goroutines with labels.

  /** On {@code g} itself, outside the runtime: it starts with labels, or they have changed. */
  protected void labelled(G g) {}

  /** On a goroutine that has labels, outside the runtime: its body has ended. */
  protected void labelledBodyEnded() {}

  /** On any thread: {@code m} has lost {@code p} or given it up, and no other M has it yet. */
  protected void lostP(M m, P p) {}

  /** {@code p} has been passed on. Sysmon took it from {@code m} if there is a {@code why}. */
  protected void handedOff(M m, P p, M.@Nullable Loss why) {}

  /** On sysmon: since its last pass, work has had to wait for a thread. */
  protected void starved() {}

  /** No goroutine will run again, and a close has not yet returned. This method may block. */
  protected void terminated() {}
}
