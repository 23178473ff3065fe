package io.gmp.net.internal;

import io.gmp.internal.sched.WaitReason;
import java.io.IOException;

/**
 * A {@link Direction} of a socket, which the poller signals.
 *
 * <p>A Selector reports a socket for as long as it is ready, and changing what it watches costs a
 * system call. So interest stays <em>armed</em> between waits, and a steady exchange changes
 * nothing. The poller disarms only when its signal lies unused, which would otherwise make it spin.
 *
 * <p>No wake-up is lost, because a waiter parks only after seeing no signal and then armed. While
 * armed, readiness is reported again, even if the waiter cleared a signal that it should have kept.
 * The poller disarms first and signals second, so a waiter that saw armed too early is woken.
 */
abstract class Interest extends Direction {
  /** How many quick polls may report a signal that is still unused. */
  private static final int PATIENCE = 32;

  private volatile boolean armed;

  /** For the polling thread alone. */
  private int repeats;

  Interest(String operation) {
    super(operation, WaitReason.IO_WAIT);
  }

  /** Has the poller look at {@link #isArmed} again. */
  abstract void tellPoller() throws IOException;

  final boolean isArmed() {
    return armed;
  }

  @Override
  final boolean requestSignal() throws IOException {
    if (armed) {
      return false;
    }
    armed = true;
    try {
      tellPoller();
      return true;
    } catch (IOException | RuntimeException | Error e) {
      armed = false;
      throw e;
    }
  }

  /** The polling thread, for a ready socket. Returns whether it disarmed. */
  final boolean report(boolean blocking) {
    if (!isSignalled()) {
      repeats = 0;
      signal();
      return false;
    }
    if (!blocking && ++repeats < PATIENCE) {
      return false;
    }
    disarm();
    return true;
  }

  final void disarm() {
    armed = false;
    signal();
  }
}
