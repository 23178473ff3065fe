package io.gmp.time;

import io.gmp.internal.Launcher;
import io.gmp.internal.chan.Countdown;
import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.sched.Timers;
import io.gmp.internal.timer.Timer;

/**
 * The timer behind {@link Time#afterFunc}. Firing and stopping race to clear {@link #armed} under
 * the lock, so each arming is either launched or reported as stopped. A firing that arrives after a
 * reset finds a later {@link #when}, and does nothing.
 */
final class DelayedSpawn extends Timer implements Countdown {
  private final SpinLock lock = new SpinLock();
  private final Timers timers;
  private final Launcher launcher;

  // Under the lock.
  private long when;
  private boolean armed;

  DelayedSpawn(Timers timers, Launcher launcher) {
    this.timers = timers;
    this.launcher = launcher;
  }

  @Override
  public boolean disarm() {
    lock.lock();
    try {
      return disarmLocked();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public boolean arm(long time) {
    boolean pending;
    lock.lock();
    try {
      pending = disarmLocked();
      schedule(time);
    } finally {
      lock.unlock();
    }
    timers.announce(time);
    return pending;
  }

  private void schedule(long time) {
    timers.insert(this, time);
    when = time;
    armed = true;
  }

  private boolean disarmLocked() {
    boolean pending = armed;
    armed = false;
    stop();
    return pending;
  }

  @Override
  protected void fire(long now) {
    if (claim(now)) {
      launcher.launch();
    }
  }

  /** If the timer was reset meanwhile, keeps the new time, and spawns once for both. */
  @Override
  protected void postpone(long time) {
    lock.lock();
    try {
      if (!armed) {
        schedule(time);
      }
    } finally {
      lock.unlock();
    }
    timers.announce(time);
  }

  /** Returns whether the caller must launch. */
  boolean claim(long now) {
    lock.lock();
    try {
      return when <= now && disarmLocked();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public boolean outlivesScheduler() {
    return false;
  }
}
