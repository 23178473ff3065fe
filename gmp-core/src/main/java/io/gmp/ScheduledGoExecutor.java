package io.gmp;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.executor.ScheduledTask;
import io.gmp.internal.executor.ScheduledTask.Repeat;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.SafePoint;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** {@link Scheduler#newScheduledExecutor}. {@link ScheduledTask} has the protocol. */
final class ScheduledGoExecutor extends GoExecutor implements ScheduledExecutorService {
  ScheduledGoExecutor(Scheduler scheduler) {
    super(scheduler, null);
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
    return schedule(task, callable(task), unit.toNanos(delay), Repeat.ONCE, 0);
  }

  @Override
  public <T extends @Nullable Object> ScheduledFuture<T> schedule(
      Callable<T> task, long delay, TimeUnit unit) {
    return schedule(task, requireNonNull(task, "task"), unit.toNanos(delay), Repeat.ONCE, 0);
  }

  private <T extends @Nullable Object> ScheduledFuture<T> schedule(
      Object source, Callable<T> task, long delay, Repeat repeat, long period) {
    Headroom.ensure();
    if (repeat != Repeat.ONCE && period <= 0) {
      throw new IllegalArgumentException("the period must be positive: " + period + " ns");
    }
    if (scheduler.engine.goroutines().isClosed()) {
      throw new RejectedExecutionException(scheduler + " is closed");
    }
    var scheduled =
        new ScheduledTask<T>(scheduler.engine, live, source, new Work<>(task), repeat, period);
    if (!scheduled.start(delay)) {
      throw new RejectedExecutionException(this + " is shut down");
    }
    SafePoint.poll();
    return scheduled;
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable task, long initialDelay, long period, TimeUnit unit) {
    return schedule(
        task, callable(task), unit.toNanos(initialDelay), Repeat.FIXED_RATE, unit.toNanos(period));
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable task, long initialDelay, long delay, TimeUnit unit) {
    return schedule(
        task, callable(task), unit.toNanos(initialDelay), Repeat.FIXED_DELAY, unit.toNanos(delay));
  }

  private static Callable<?> callable(Runnable task) {
    return Executors.callable(requireNonNull(task, "task"));
  }

  @Override
  public void shutdown() {
    Headroom.ensure();
    super.shutdown();
    ScheduledTask.cancelPeriodic(live);
  }

  @Override
  public List<Runnable> shutdownNow() {
    Headroom.ensure();
    List<Runnable> neverRun = super.shutdownNow();
    neverRun.addAll(ScheduledTask.removePending(live));
    return neverRun;
  }

  /** The user's task, under the scheduler's {@code propagate} and the rules of {@link Go#exit}. */
  private final class Work<T extends @Nullable Object> implements Callable<T> {
    private final Body body;
    private @Nullable T result;

    Work(Callable<T> task) {
      body = scheduler.propagate(() -> result = task.call());
    }

    @Override
    @SuppressWarnings("NullAway") // Null only if the task returned null, so T allows it.
    public T call() throws Exception {
      try {
        body.execute();
        return result;
      } catch (GoExit exit) {
        throw new CancellationException("the task called Go.exit()");
      }
    }
  }
}
