package io.gmp;

import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** {@link Scheduler#threadFactory}: threads that are each one goroutine. */
final class GoThreadFactory implements ThreadFactory {
  private final Scheduler scheduler;
  private final @Nullable LaneHandle lane;

  GoThreadFactory(Scheduler scheduler, @Nullable LaneHandle lane) {
    this.lane = lane;
    this.scheduler = scheduler;
  }

  @Override
  public Thread newThread(Runnable task) {
    Runnable prepared = scheduler.prepare(task);
    Body body = () -> runOnOwnThread(prepared);
    GoroutineHandle goroutine =
        new GoroutineHandle("", body) {
          @Override
          public Object body() {
            return task;
          }
        };
    return scheduler.engine.spawner().newThread(lane == null ? goroutine : lane.assign(goroutine));
  }

  /** A failure goes to the thread's own handler if it has one, and is otherwise a panic. */
  private static void runOnOwnThread(Runnable task) throws Exception {
    try {
      if (task instanceof Body checked) {
        checked.execute();
      } else {
        task.run();
      }
    } catch (Throwable failure) {
      Thread thread = Thread.currentThread();
      Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
      if (failure instanceof GoExit || handler.equals(thread.getThreadGroup())) {
        throw failure; // A thread with no handler of its own names its group.
      }
      try {
        handler.uncaughtException(thread, failure);
      } finally {
        thread.setUncaughtExceptionHandler(null); // If it throws, that panic must not return to it.
      }
    }
  }
}
