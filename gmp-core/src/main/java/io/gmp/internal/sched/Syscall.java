package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Headroom;

/** Brackets a call that is expected to block its thread; Go's entersyscall and exitsyscall. */
public final class Syscall {
  private Syscall() {}

  /**
   * Hands the caller's P off if work waits for it. Otherwise the caller keeps it until sysmon takes
   * it, so that a short call costs no thread switch.
   *
   * @return whether the caller must call {@link #exit}: not on a plain thread, nor when nested
   */
  public static boolean enter() {
    Headroom.ensure();
    M m = M.current();
    Stack stack = m == null ? null : m.stack;
    if (m == null || stack == null || stack.inSyscall) {
      return false;
    }
    stack.inSyscall = true;
    if (m.engine.handoff.workWaitsFor(m.p)) {
      m.engine.handoff.giveUpP(m);
    }
    return true;
  }

  /** Returns with a P, unless the caller is pinned and none is free. */
  public static void exit() {
    M m = requireNonNull(M.current());
    requireNonNull(m.stack).inSyscall = false;
    if (m.preempt || m.guard.isLost()) {
      Preemption.standAside(m);
    }
  }

  /** Any thread, racily. Returns whether {@code m}'s goroutine is between the two calls. */
  static boolean isAnnounced(M m) {
    Stack stack = m.stack;
    return stack != null && stack.inSyscall;
  }
}
