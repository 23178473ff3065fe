package io.gmp.context;

import io.gmp.internal.Access;
import io.gmp.internal.Launcher;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.timer.Timer;
import io.gmp.internal.timer.TimerHelper;
import java.util.function.Supplier;

/**
 * A context's timer. A deadline must not wait in the run queue that it is meant to empty, so the
 * timer itself marks the context as ended and closes its channel.
 *
 * <p>Ending the descendants and interrupting their threads can block, which a timer must not. It
 * gives that work to both the scheduler's helper thread and a new goroutine, and they share it as
 * any two cancellers do. The helper needs no P, so it is on time however long the queues are. The
 * goroutine is on time when the helper is blocked in another context's interrupt. A simulation has
 * no helper, and so stays deterministic.
 */
final class Expiry extends Timer implements Runnable {
  private final Cancellable context;
  private final Ending ending;
  private final Engine home;
  private final Supplier<G> goroutine = InternalGoroutine.doing(this);

  private Expiry(Cancellable context, Ending ending, Engine home) {
    this.context = context;
    this.ending = ending;
    this.home = home;
  }

  static Expiry start(Cancellable context, long when, Ending ending) {
    Engine home = Access.currentEngine();
    TimerHelper helper = home.timers().helper();
    if (!helper.isStarted() && !home.isSimulated()) {
      helper.start(home.threads().newThread(helper, "-deadlines"));
    }
    var expiry = new Expiry(context, ending, home);
    home.timers().start(expiry, when);
    return expiry;
  }

  @Override
  protected void fire(long now) {
    if (context.markEnded(ending)) {
      if (!home.isSimulated()) {
        home.timers().helper().submit(this);
      }
      new Launcher(home, goroutine).launch(); // A closing scheduler refuses it, and has a helper.
    }
  }

  /** Tells the context's dependents. */
  @Override
  public void run() {
    try {
      context.end(ending);
    } catch (RuntimeException | Error failure) {
      Log.warn("failed to end a context", failure);
    }
  }

  @Override
  protected void postpone(long time) {
    home.timers().start(this, time);
  }
}
