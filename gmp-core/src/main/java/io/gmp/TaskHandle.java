package io.gmp;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.chan.ReceiveChan;
import io.gmp.internal.Failures;
import io.gmp.internal.chan.Channel;
import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Suppression;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.wait.Join;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A goroutine with a result. The G's finish publishes the outcome, and its cancel races that. */
non-sealed class TaskHandle<T extends @Nullable Object> extends G implements Task<T> {
  private static final VarHandle DONE =
      Fields.handle(MethodHandles.lookup(), "done", TaskHandle.Done.class);

  private @Nullable Callable<? extends T> callable;

  /** {@link #compute} as the scheduler's {@code propagate} wrapped it, if it has one. */
  private @Nullable Body wrapped;

  private @Nullable T result;
  private @Nullable Throwable failure;

  /** Whether {@link #await} has thrown the failure. Two callers that race may both read false. */
  private boolean failureThrown;

  /** Made when first asked for. */
  private volatile @Nullable Done done;

  TaskHandle(Callable<? extends T> callable, Scheduler scheduler) {
    this.callable = callable;
    if (scheduler.propagates()) {
      wrapped = scheduler.propagate(this::compute);
    }
  }

  @Override
  public @Nullable Object body() {
    return callable;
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
    Join.await(this, NEVER);
    Throwable thrown = failureUnlessCancelled();
    if (thrown != null) {
      if (failureThrown) {
        Suppression.disable(thrown); // It has several callers now.
      }
      failureThrown = true;
      throw Failures.unchecked(thrown);
    }
    return result();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    Join.await(this, NEVER);
    Throwable thrown = failureUnlessCancelled();
    if (thrown != null) {
      throw new ExecutionException(thrown);
    }
    return result();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (!Join.await(this, Clock.after(unit.toNanos(timeout)))) {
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
    boolean cancelled = abandon(mayInterruptIfRunning);
    closeDone();
    return cancelled;
  }

  @Override
  public boolean isCancelled() {
    return isAbandoned();
  }

  @Override
  public boolean isDone() {
    Simulator.choicePoint();
    return isSettled();
  }

  @Override
  public ReceiveChan<Void> done() {
    if (done == null) {
      DONE.compareAndSet(this, null, new Done());
    }
    return requireNonNull(done).view;
  }

  @Override
  protected void finished() {
    closeDone();
  }

  /** Gives the state in the words of the JDK's futures. */
  @Override
  public String toString() {
    String state = "Not completed";
    if (isAbandoned()) {
      state = "Cancelled";
    } else if (isDead()) {
      state = failure == null ? "Completed normally" : "Completed exceptionally: " + failure;
    }
    return "task " + id() + "[" + state + "]";
  }

  /** Follows the write that settles the task; pairs with a receiver's look in {@link Done}. */
  private void closeDone() {
    Done channel = done;
    if (channel != null) {
      channel.close();
    }
  }

  /** Each receiver looks at the task first, so the channel never lags behind {@link #isDone}. */
  private final class Done extends Channel<Void> {
    final ReceiveChan<Void> view = (ReceiveChan<Void>) receiveOnly();

    Done() {
      super(0);
    }

    @Override
    protected void refresh() {
      if (isSettled()) {
        close();
      }
    }
  }
}
