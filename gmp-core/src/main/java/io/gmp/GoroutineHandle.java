package io.gmp;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.chan.ReceiveChan;
import io.gmp.internal.Failures;
import io.gmp.internal.chan.DoneChannel;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.Accounting;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.Join;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A spawned goroutine: the engine's G and the user's handle in one object. */
non-sealed class GoroutineHandle extends G implements Goroutine {
  private final String name;

  /** Dropped at the end, so that a kept handle does not keep what the body captured. */
  private @Nullable Runnable body;

  GoroutineHandle(String name, Runnable body) {
    this.name = name;
    this.body = body;
  }

  @Override
  protected final void execute() throws Exception {
    Runnable work = body;
    try {
      if (work instanceof Body checked) {
        checked.execute();
      } else if (work != null) { // requireNonNull would add a cast, which is slow for an interface.
        work.run();
      }
    } finally {
      body = null;
    }
  }

  @Override
  protected void failed(Throwable failure) {
    body = null; // One that its lane refused has never executed.
    if (isEndedByCancel(failure)) {
      Failures.logUnlessInterruption(this, failure);
    } else if (!(failure instanceof GoExit)) {
      Panics.report(this, failure);
    }
  }

  private boolean isEndedByCancel(Throwable failure) {
    return wasCancelled()
        && (failure instanceof InterruptedException
            || (failure instanceof Exception && Thread.currentThread().isInterrupted()));
  }

  @Override
  public @Nullable Object body() {
    return body;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final State state() {
    return stateOf(this);
  }

  static State stateOf(G g) {
    Simulator.choicePoint();
    return switch (g.phase()) {
      case IDLE -> State.IDLE;
      case RUNNABLE -> State.RUNNABLE;
      case RUNNING -> State.RUNNING;
      case SYSCALL -> State.SYSCALL;
      case WAITING -> State.WAITING;
      case DEAD -> State.DEAD;
    };
  }

  @Override
  public final Duration runningTime() {
    return runningTimeOf(this);
  }

  static Duration runningTimeOf(G g) {
    long nanos = Accounting.runningTime(g);
    if (nanos < 0) {
      throw new IllegalStateException(
          "no running time is kept for "
              + describe(g)
              + ": build its scheduler with accounting(true), or set -Dgmp.debug=accounting=1");
    }
    return Duration.ofNanos(nanos);
  }

  @Override
  public final void join() throws InterruptedException {
    Join.await(this, NEVER);
  }

  @Override
  public final boolean join(Duration timeout) throws InterruptedException {
    return Join.await(this, Clock.after(timeout));
  }

  @Override
  public final ReceiveChan<Void> done() {
    return doneOf(this);
  }

  static ReceiveChan<Void> doneOf(G g) {
    return (ReceiveChan<Void>) DoneChannel.viewOf(g);
  }

  @Override
  public final String toString() {
    return describe(this);
  }

  static String describe(G g) {
    return "goroutine " + g.id() + (g.name().isEmpty() ? "" : " " + Log.quote(g.name()));
  }

  /** A goroutine that tells somebody when it has finished. */
  static final class Reporting extends GoroutineHandle {
    private final Runnable onFinish;

    Reporting(Runnable body, Runnable onFinish) {
      super("", body);
      this.onFinish = onFinish;
    }

    @Override
    protected void finished() {
      onFinish.run();
    }
  }

  /** The first goroutine of {@link Go#main}. */
  static final class Main extends GoroutineHandle {
    /**
     * What the caller waits on. It must not refer to the goroutine, which would then stay reachable
     * and hide a deadlock.
     */
    static final class End {
      final Gate gate = new Gate();
      boolean exited;
    }

    private final End end;

    Main(Runnable body, End end) {
      super("main", body);
      this.end = end;
    }

    @Override
    protected void finished() {
      end.gate.open();
    }

    @Override
    protected void failed(Throwable failure) {
      end.exited = failure instanceof GoExit;
      super.failed(failure);
    }
  }
}
