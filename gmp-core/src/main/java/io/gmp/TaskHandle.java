package io.gmp;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.chan.ReceiveChan;
import io.gmp.internal.Failures;
import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.Suppression;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.wait.Join;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A goroutine with a result. The G's finish publishes the outcome, and its cancel races that. */
non-sealed class TaskHandle<T extends @Nullable Object> extends G implements Task<T> {
  private static final VarHandle COMPLETERS =
      Fields.handle(MethodHandles.lookup(), "completers", Completer.class);

  private @Nullable Callable<? extends T> callable;

  /** {@link #compute} as the scheduler's {@code propagate} wrapped it, if it has one. */
  private @Nullable Body wrapped;

  private @Nullable T result;
  private @Nullable Throwable failure;

  /** Whether {@link #await} has thrown the failure. Two callers that race may both read false. */
  private boolean failureThrown;

  /**
   * A stack, one for each {@link #toCompletableFuture}. That method pushes and then reads the
   * status; whoever settles the task writes the status and then reads this.
   */
  private volatile @Nullable Completer<T> completers;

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
    callable = null; // One that its lane refused has never executed.
    wrapped = null;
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
  public T awaitFor(Duration timeout) throws TimeoutException, InterruptedException {
    if (!Join.await(this, Clock.after(timeout))) {
      throw new TimeoutException("task " + id() + " did not finish within " + timeout);
    }
    return await();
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
      throw cancellation();
    }
    return failure;
  }

  private static CancellationException cancellation() {
    return new CancellationException("the task was cancelled");
  }

  @SuppressWarnings("NullAway") // Null only if the callable returned null, so T allows it.
  private T result() {
    return result;
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean cancelled = abandon(mayInterruptIfRunning);
    if (cancelled) {
      for (Completer<T> each = takeCompleters(); each != null; each = each.next) {
        each.complete();
      }
    }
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
    return GoroutineHandle.doneOf(this);
  }

  @Override
  public CompletableFuture<T> toCompletableFuture() {
    Headroom.ensure();
    Simulator.choicePoint();
    Completer<T> completer = new Completer<>(this);
    if (!isSettled()) {
      do {
        completer.next = completers;
      } while (!COMPLETERS.compareAndSet(this, completer.next, completer));
    }
    if (isSettled()) {
      completer.complete();
    }
    return completer.future;
  }

  /** Gives {@code future} the outcome of this task, which has settled. */
  final void copyOutcomeTo(CompletableFuture<T> future) {
    if (isAbandoned()) {
      future.completeExceptionally(cancellation());
    } else if (failure != null) {
      future.completeExceptionally(failure);
    } else {
      future.complete(result());
    }
  }

  @SuppressWarnings("unchecked") // The field's own type.
  private @Nullable Completer<T> takeCompleters() {
    return completers == null ? null : (Completer<T>) COMPLETERS.getAndSet(this, null);
  }

  @Override
  protected void finished() {
    if (completers != null && !isAbandoned()) { // A canceller completes them itself.
      for (Completer<T> each = takeCompleters(); each != null; each = each.next) {
        each.launch();
      }
    }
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
}
