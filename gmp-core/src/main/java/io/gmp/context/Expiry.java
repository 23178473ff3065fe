package io.gmp.context;

import io.gmp.internal.Access;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Timers;
import io.gmp.internal.timer.Timer;
import java.time.Duration;

/**
 * A context's timer. Ending a context interrupts threads and may take long, neither of which a
 * timer may do, so as in Go it starts a goroutine for that.
 */
final class Expiry extends Timer {
  private final Engine home;
  private final Timers timers = Timers.current();
  private final Runnable expire;

  private Expiry(Engine home, Runnable expire) {
    this.home = home;
    this.expire = expire;
  }

  static Expiry start(Duration left, Runnable expire) {
    Engine current = Engine.current();
    var expiry = new Expiry(current == null ? Access.get().defaultEngine() : current, expire);
    expiry.timers.start(expiry, Clock.after(left));
    return expiry;
  }

  @Override
  protected void fire(long now) {
    if (!Errand.launch(home, expire)) {
      Errand.launchOnDefault(expire);
    }
  }

  @Override
  protected void postpone(long time) {
    (timers.haveEnded() ? Timers.current() : timers).start(this, time);
  }
}
