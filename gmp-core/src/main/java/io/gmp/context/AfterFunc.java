package io.gmp.context;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.internal.Access;
import io.gmp.internal.cancel.Listener;
import io.gmp.internal.sched.Launcher;
import io.gmp.internal.sched.Preemption;

/** Starts a goroutine when a context ends. */
final class AfterFunc extends Listener implements Context.Registration {
  private final Body body;
  private final Launcher launcher;

  AfterFunc(Cancellable scope, Body body) {
    super(scope);
    this.body = body;
    launcher = Access.get().prepare(body);
  }

  @Override
  protected void cancelled() {
    if (!launcher.launch()) {
      Errand.launchOnDefault(() -> Go.spawn(body));
    }
  }

  @Override
  public boolean stop() {
    Preemption.poll();
    return detach();
  }

  @Override
  public void close() {
    stop();
  }
}
