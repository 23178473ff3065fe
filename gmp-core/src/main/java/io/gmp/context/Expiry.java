package io.gmp.context;

import io.gmp.internal.Access;
import io.gmp.internal.Launcher;
import io.gmp.internal.monitor.Refugees;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Timers;
import io.gmp.internal.timer.Timer;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * A context's timer. Ending a context interrupts threads and may take long, neither of which a
 * timer may do, so as in Go it starts a goroutine for that.
 */
final class Expiry extends Timer {
  private final Engine home;
  private final Timers timers = Access.currentEngine().timers();
  private final Supplier<G> errand;

  private Expiry(Engine home, Runnable expire) {
    this.home = home;
    errand = InternalGoroutine.doing(expire);
  }

  static Expiry start(Duration left, Runnable expire) {
    Engine current = Engine.current();
    var expiry = new Expiry(current == null ? Access.get().defaultEngine() : current, expire);
    expiry.timers.start(expiry, Clock.after(left));
    return expiry;
  }

  @Override
  protected void fire(long now) {
    if (!new Launcher(home, errand).launch()) {
      Refugees.spawnOnDefault(errand.get()); // The context has outlived its scheduler.
    }
  }

  @Override
  protected void postpone(long time) {
    (timers.haveEnded() ? Access.currentEngine().timers() : timers).start(this, time);
  }
}
