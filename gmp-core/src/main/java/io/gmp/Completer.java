package io.gmp;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Completes the future of one {@link Task#toCompletableFuture}. That runs the user's stages, which
 * the runtime code that ends a task may not do. So this is a goroutine, spawned at that end.
 */
final class Completer<T extends @Nullable Object> extends G {
  final CompletableFuture<T> future;
  private final TaskHandle<T> task;
  private final Runnable completion = this::complete;

  /** The task's previous completer. */
  @Nullable Completer<T> next;

  Completer(TaskHandle<T> task) {
    this.task = task;
    future = new TaskFuture<>(task);
  }

  /** Call once the task has settled. A second call does nothing. */
  void complete() {
    task.copyOutcomeTo(future);
  }

  /** Runtime code, on the M that ended the task. */
  void launch() {
    if (requireNonNull(Engine.current()).spawner().trySpawnCallback(this)) {
      return;
    }
    VirtualThreads.pin(); // The JDK may take a lock here.
    try {
      future.defaultExecutor().execute(completion);
    } finally {
      VirtualThreads.unpin();
    }
  }

  @Override
  protected void execute() {
    complete();
  }

  /** A stage keeps its own failure, so this is an error of the JVM's. */
  @Override
  protected void failed(Throwable failure) {
    future.completeExceptionally(failure);
  }

  private static final class TaskFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final TaskHandle<T> task;

    TaskFuture(TaskHandle<T> task) {
      this.task = task;
    }

    /** The task decides, so the two never disagree and a result that came first is not lost. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
      if (!isDone()) {
        task.cancel(mayInterruptIfRunning);
        task.copyOutcomeTo(this);
      }
      return isCancelled();
    }
  }
}
