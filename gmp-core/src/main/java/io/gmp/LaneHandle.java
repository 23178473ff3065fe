package io.gmp;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.diag.Stats;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LaneGauges;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.lane.Admission;
import io.gmp.internal.lane.CallPlace;
import io.gmp.internal.lane.SpawnPlace;
import io.gmp.internal.parallel.Forks;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.LaneState;
import io.gmp.internal.sched.Lanes;
import io.gmp.internal.wait.Join;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** The public face of a lane. */
final class LaneHandle implements Lane {
  private final Scheduler scheduler;
  private final LaneState state;
  private final Admission admission;

  private LaneHandle(Scheduler scheduler, LaneState state) {
    this.scheduler = scheduler;
    this.state = state;
    admission = requireNonNull(Admission.of(state));
  }

  static Lane open(Scheduler scheduler, LaneState.Settings settings, Admission.Limits limits) {
    Headroom.ensure();
    Engine engine = scheduler.engine;
    if (engine.goroutines().isClosed()) {
      throw new IllegalStateException(scheduler + " is closed");
    }
    LaneState state = engine.lanes().add(settings, lane -> new Admission(lane, limits));
    Inspector.of(engine).laneAdded();
    return new LaneHandle(scheduler, state);
  }

  /** Makes the spawn of {@code g} an entry into this lane. */
  <H extends G> H assign(H g) {
    SpawnPlace.prepare(scheduler.engine, admission, g, g instanceof Task);
    return g;
  }

  @Override
  public String name() {
    return state.settings().name();
  }

  @Override
  public Goroutine spawn(Body body) {
    return spawn("", body);
  }

  @Override
  public Goroutine spawn(String name, Body body) {
    requireNonNull(name, "name");
    return scheduler.start(assign(new GoroutineHandle(name, scheduler.prepare(body))));
  }

  @Override
  public <T extends @Nullable Object> Task<T> async(Callable<T> callable) {
    requireNonNull(callable, "callable");
    return scheduler.start(assign(new TaskHandle<T>(callable, scheduler)));
  }

  @Override
  public ExecutorService newExecutor() {
    return new GoExecutor(scheduler, this);
  }

  @Override
  public ThreadFactory threadFactory() {
    return new GoThreadFactory(scheduler, this);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T call(Call<T, X> call)
      throws X, InterruptedException {
    requireNonNull(call, "call");
    Headroom.ensure();
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (Engine.current() != scheduler.engine) {
      return callOnGoroutine(call);
    }
    CallPlace.moveCaller(admission);
    try {
      return Forks.callApart(call);
    } finally {
      Lanes.moveCallerBack();
    }
  }

  /** As on a goroutine, the call has ended when this returns, and an interrupt reaches it. */
  @SuppressWarnings("unchecked") // The call throws nothing else that is checked.
  private <T extends @Nullable Object, X extends Exception> T callOnGoroutine(Call<T, X> call)
      throws X, InterruptedException {
    TaskHandle<T> task =
        new TaskHandle<T>(call::call, scheduler) {
          @Override
          public Object body() {
            return call;
          }
        };
    scheduler.start(assign(task));
    boolean interrupted = false;
    try {
      Join.await(task, NEVER);
    } catch (InterruptedException e) {
      interrupted = true;
      task.cancel();
      Join.awaitUninterruptibly(task);
    }
    try {
      return task.get();
    } catch (ExecutionException wrapper) {
      Throwable failure = requireNonNull(wrapper.getCause());
      interrupted &= !(failure instanceof InterruptedException);
      if (failure instanceof Error error) {
        throw error;
      }
      throw (X) failure;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public Stats stats() {
    return new Figures(Inspector.of(scheduler.engine).lane(state));
  }

  @Override
  public void close() {
    state.close();
  }

  @Override
  public String toString() {
    return state.title() + " of " + scheduler;
  }

  /** The public face of a lane's gauges. */
  record Figures(
      String name,
      Duration runningTime,
      long goroutines,
      long runnable,
      long waiting,
      long rejected)
      implements Stats {
    Figures(LaneGauges gauges) {
      this(
          gauges.settings().name(),
          Duration.ofNanos(gauges.runningNanos()),
          gauges.goroutines(),
          gauges.runnable(),
          gauges.waiting(),
          gauges.rejected());
    }
  }
}
