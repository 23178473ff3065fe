package io.gmp;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.executor.LiveTasks;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.Join;
import io.gmp.internal.wait.WaitReason;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * {@link Scheduler#newExecutor}. Each task is one object: the goroutine, its future, and its entry
 * in the {@link LiveTasks}.
 */
sealed class GoExecutor implements ExecutorService permits ScheduledGoExecutor {
  final Scheduler scheduler;
  final LiveTasks live;
  private final @Nullable LaneHandle lane;

  GoExecutor(Scheduler scheduler, @Nullable LaneHandle lane) {
    this.lane = lane;
    this.scheduler = scheduler;
    live = new LiveTasks(scheduler.maxProcs());
  }

  private <M extends G & LiveTasks.Member> M start(M member) {
    Headroom.ensure();
    if (lane != null) {
      lane.assign(member);
    }
    if (!live.add(member)) {
      throw new RejectedExecutionException(this + " is shut down");
    }
    try {
      return scheduler.start(member);
    } catch (RejectedExecutionException | VirtualMachineError notSpawned) {
      live.withdraw(member);
      throw notSpawned;
    }
  }

  @Override
  public void execute(Runnable task) {
    start(new Command(scheduler.prepare(task)));
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
    return start(new Submission<T>(requireNonNull(task, "task")));
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
    return submit(Executors.callable(requireNonNull(task, "task"), result));
  }

  @Override
  public Future<?> submit(Runnable task) {
    return submit(Executors.callable(requireNonNull(task, "task")));
  }

  @Override
  public <T extends @Nullable Object> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks) throws InterruptedException {
    return invokeAllUntil(tasks, NEVER);
  }

  @Override
  public <T extends @Nullable Object> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException {
    return invokeAllUntil(tasks, Clock.after(unit.toNanos(timeout)));
  }

  private <T extends @Nullable Object> List<Future<T>> invokeAllUntil(
      Collection<? extends Callable<T>> tasks, long deadline) throws InterruptedException {
    List<Submission<T>> started = new ArrayList<>(tasks.size());
    try {
      for (Callable<T> task :
          List.copyOf(tasks)) { // The copy rejects a null task before any task starts.
        started.add(start(new Submission<T>(task)));
      }
      for (Submission<T> submission : started) {
        if (!Join.await(submission, deadline)) {
          break;
        }
      }
      return new ArrayList<>(started);
    } finally {
      cancelUnfinished(started);
    }
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    return requireNonNull(race(tasks, NEVER)).get();
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    Future<T> decider = race(tasks, Clock.after(unit.toNanos(timeout)));
    if (decider == null) {
      throw new TimeoutException();
    }
    return decider.get();
  }

  /**
   * Returns the first task to succeed or else the first to fail, or null if the deadline came
   * first.
   */
  private <T extends @Nullable Object> @Nullable Future<T> race(
      Collection<? extends Callable<T>> tasks, long deadline) throws InterruptedException {
    List<Callable<T>> entrants = List.copyOf(tasks);
    if (entrants.isEmpty()) {
      throw new IllegalArgumentException("invokeAny needs at least one task");
    }
    Race<T> race = new Race<>(entrants.size());
    List<Submission<T>> started = new ArrayList<>();
    try {
      for (int i = 0; i < entrants.size() && !race.decided.isOpen(); i++) {
        started.add(start(new Entrant<T>(entrants.get(i), race)));
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      return race.decided.await(WaitReason.JOIN, deadline) ? race.decider.get() : null;
    } finally {
      cancelUnfinished(started);
    }
  }

  private static void cancelUnfinished(List<? extends Future<?>> futures) {
    futures.reversed().forEach(future -> future.cancel(true)); // Newest first, so that none starts.
  }

  @Override
  public void shutdown() {
    live.close();
  }

  @Override
  public List<Runnable> shutdownNow() {
    live.close();
    live.snapshot().forEach(G::cancel);
    return new ArrayList<>();
  }

  @Override
  public boolean isShutdown() {
    SafePoint.poll();
    return live.isClosed();
  }

  @Override
  public boolean isTerminated() {
    SafePoint.poll();
    return live.hasEnded();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    SafePoint.poll();
    return live.awaitEnd(Clock.after(unit.toNanos(timeout)));
  }

  @Override
  public void close() {
    if (G.current() instanceof LiveTasks.Member caller && live.snapshot().contains((G) caller)) {
      throw new IllegalStateException(
          this + " cannot be closed by its own task: it would wait for the caller");
    }
    ExecutorService.super.close();
  }

  @Override
  public String toString() {
    return "an executor of " + (lane == null ? scheduler : lane);
  }

  /** A task of {@link #execute}, whose failure is a panic. */
  private final class Command extends GoroutineHandle implements LiveTasks.Member {
    private @Nullable G[] page = LiveTasks.NO_PAGE;
    private int index;

    Command(Runnable body) {
      super("", body);
    }

    @Override
    public void setSlot(@Nullable G[] page, int index) {
      this.page = page;
      this.index = index;
    }

    @Override
    public void leave() {
      live.leave(page, index);
    }

    @Override
    protected void finished() {
      leave();
    }
  }

  /** A task with a future. */
  private class Submission<T extends @Nullable Object> extends TaskHandle<T>
      implements LiveTasks.Member {
    private @Nullable G[] page = LiveTasks.NO_PAGE;
    private int index;

    Submission(Callable<T> task) {
      super(task, scheduler);
    }

    @Override
    public final void setSlot(@Nullable G[] page, int index) {
      this.page = page;
      this.index = index;
    }

    @Override
    public final void leave() {
      live.leave(page, index);
    }

    @Override
    protected void finished() {
      leave();
      super.finished();
    }
  }

  /** One call of {@link #invokeAny}. */
  private static final class Race<T extends @Nullable Object> {
    final Gate decided = new Gate();
    final AtomicReference<@Nullable Future<T>> decider = new AtomicReference<>();
    final AtomicReference<@Nullable Future<T>> firstToFail = new AtomicReference<>();
    final AtomicInteger yetToFail;

    Race(int entrants) {
      yetToFail = new AtomicInteger(entrants);
    }
  }

  private final class Entrant<T extends @Nullable Object> extends Submission<T> {
    private final Race<T> race;
    private boolean lost;

    Entrant(Callable<T> task, Race<T> race) {
      super(task);
      this.race = race;
    }

    @Override
    protected void failed(Throwable thrown) {
      super.failed(thrown);
      lost = true;
      race.firstToFail.compareAndSet(null, this);
    }

    @Override
    protected void finished() {
      super.finished();
      if ((!lost || race.yetToFail.decrementAndGet() == 0)
          && race.decider.compareAndSet(null, lost ? race.firstToFail.get() : this)) {
        race.decided.open();
      }
    }
  }
}
