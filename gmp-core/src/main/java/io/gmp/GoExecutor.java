package io.gmp;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Preemption;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** {@link Scheduler#newExecutor}: a goroutine for each task, and a {@link Roster} of them. */
final class GoExecutor extends AbstractExecutorService {
  private final Scheduler scheduler;
  private final Roster roster;

  GoExecutor(Scheduler scheduler) {
    this.scheduler = scheduler;
    roster = new Roster(scheduler.maxProcs());
  }

  @Override
  public void execute(Runnable task) {
    Command command = new Command(scheduler.prepare(task));
    if (!roster.add(command)) {
      throw new RejectedExecutionException(this + " is shut down");
    }
    try {
      scheduler.start(command.goroutine);
    } catch (RejectedExecutionException e) {
      roster.withdraw(requireNonNull(command.page), command.index);
      throw e;
    }
  }

  @Override
  public void shutdown() {
    roster.close();
  }

  @Override
  public List<Runnable> shutdownNow() {
    roster.close();
    roster.snapshot().forEach(G::cancel);
    return List.of();
  }

  @Override
  public boolean isShutdown() {
    return roster.isClosed();
  }

  @Override
  public boolean isTerminated() {
    return roster.hasEnded();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    Preemption.poll();
    return roster.awaitEnd(Clock.after(unit.toNanos(timeout)));
  }

  @Override
  public String toString() {
    return "executor of " + scheduler;
  }

  private final class Command implements Roster.Member, Runnable {
    final G goroutine;
    @Nullable G @Nullable [] page;
    int index;

    Command(Runnable body) {
      goroutine = new GoroutineHandle.Reporting(body, this);
    }

    @Override
    public G goroutine() {
      return goroutine;
    }

    @Override
    public void seat(@Nullable G[] page, int index) {
      this.page = page;
      this.index = index;
    }

    @Override
    public void run() {
      roster.leave(requireNonNull(page), index);
    }
  }
}
