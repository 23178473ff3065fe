package io.gmp;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.chan.ReceiveChan;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.G;
import io.gmp.internal.wait.Join;
import java.time.Duration;

/** The handle of a goroutine that is not its own handle, such as a task or a parallel piece. */
record GoroutineView(G g) implements Goroutine {
  @Override
  public long id() {
    return g.id();
  }

  @Override
  public String name() {
    return g.name();
  }

  @Override
  public State state() {
    return GoroutineHandle.stateOf(g);
  }

  @Override
  public Duration runningTime() {
    return GoroutineHandle.runningTimeOf(g);
  }

  @Override
  public void join() throws InterruptedException {
    Join.await(g, NEVER);
  }

  @Override
  public boolean join(Duration timeout) throws InterruptedException {
    return Join.await(g, Clock.after(timeout));
  }

  @Override
  public ReceiveChan<Void> done() {
    return GoroutineHandle.doneOf(g);
  }

  @Override
  public void cancel() {
    g.cancel();
  }

  @Override
  public String toString() {
    return GoroutineHandle.describe(g);
  }
}
