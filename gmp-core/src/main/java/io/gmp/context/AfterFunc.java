package io.gmp.context;

import io.gmp.Body;
import io.gmp.internal.Access;
import io.gmp.internal.Launcher;
import io.gmp.internal.cancel.Listener;
import io.gmp.internal.sched.SafePoint;

/** Starts a goroutine when a context ends. */
final class AfterFunc extends Listener implements Context.Registration {
  private final Launcher launcher;

  AfterFunc(Cancellable scope, Body body) {
    super(scope);
    launcher = Access.get().prepare(body);
  }

  @Override
  protected void cancelled() {
    if (!launcher.launch()) {
      launcher.launchOn(Access.get().defaultEngine()); // It never closes.
    }
  }

  @Override
  public boolean stop() {
    SafePoint.poll();
    return detach();
  }

  @Override
  public void close() {
    stop();
  }
}
