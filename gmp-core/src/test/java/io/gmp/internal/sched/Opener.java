package io.gmp.internal.sched;

import io.gmp.internal.timer.Timer;
import io.gmp.internal.wait.Gate;

/** A timer that needs no goroutine, and so shows whether timers fire while none can run. */
final class Opener extends Timer {
  private final Gate gate;

  Opener(Gate gate) {
    this.gate = gate;
  }

  @Override
  protected void fire(long now) {
    gate.open();
  }
}
