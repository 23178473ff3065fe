package io.gmp;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.Failures;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.G;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A goroutine with a result. The G's finish publishes the outcome, and its cancel races that. */
final class TaskHandle<T extends @Nullable Object> extends G implements Task<T> {
  private @Nullable Callable<? extends T> callable;

  /** {@link #compute} as the scheduler's {@code propagate} wrapped it, if it has one. */
  private @Nullable Body wrapped;

  private @Nullable T result;
  private @Nullable Throwable failure;

  TaskHandle(Callable<? extends T> callable, Scheduler scheduler) {
    this.callable = callable;
    if (scheduler.propagates()) {
      wrapped = scheduler.propagate(this::compute);
    }
  }

  private void compute() throws Exception {
    result = requireNonNull(callable).call();
  }

  @Override
  protected void execute() throws Exception {
    try {
      if (isAbandoned()) {
        return;
      }
      if (wrapped == null) {
        compute();
      } else {
        wrapped.execute();
      }
    } finally {
      callable = null;
      wrapped = null;
    }
  }

  @Override
  protected void failed(Throwable thrown) {
    failure =
        thrown instanceof GoExit ? new CancellationException("the task called Go.exit()") : thrown;
  }

  @Override
  public T await() throws InterruptedException {
    awaitSettled(NEVER);
    Throwable thrown = failureUnlessCancelled();
    if (thrown != null) {
      throw Failures.unchecked(thrown);
    }
    return result();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    awaitSettled(NEVER);
    Throwable thrown = failureUnlessCancelled();
    if (thrown != null) {
      throw new ExecutionException(thrown);
    }
    return result();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (!awaitSettled(Clock.after(unit.toNanos(timeout)))) {
      throw new TimeoutException();
    }
    return get();
  }

  private @Nullable Throwable failureUnlessCancelled() {
    if (isAbandoned()) {
      throw new CancellationException("the task was cancelled");
    }
    return failure;
  }

  @SuppressWarnings("NullAway") // Null only if the callable returned null, so T allows it.
  private T result() {
    return result;
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    return abandon(mayInterruptIfRunning);
  }

  @Override
  public boolean isCancelled() {
    return isAbandoned();
  }

  @Override
  public boolean isDone() {
    return isSettled();
  }
}
