package io.gmp.internal.executor;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Extras;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.timer.Timer;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A delayed or periodic task. Each run is a goroutine, which is listed in the executor's {@link
 * LiveTasks} before its timer starts, and spawned when that fires. A periodic run lists the next
 * before it ends, so the executor never looks empty in between.
 *
 * <p>Whoever takes the timer from its heap decides whether the run is spawned or withdrawn. A stop
 * that comes before the timer is in the heap finds nothing, so the two sides mirror each other:
 *
 * <pre>
 * {@link #arm}                         a cancel, shutdown or close
 * 1. list the run, start its timer   1. write its flag
 * 2. read every flag                 2. find the run
 * 3. one is set: stop the timer      3. stop the timer
 * </pre>
 *
 * @param <T> the result
 */
public final class ScheduledTask<T extends @Nullable Object> extends FutureTask<T>
    implements RunnableScheduledFuture<T> {
  /** When the next run is due. */
  public enum Repeat {
    ONCE,
    FIXED_RATE,
    FIXED_DELAY
  }

  /** About 146 years. A timer for {@code NEVER} would be in no heap, and could not be stopped. */
  private static final long LATEST = NEVER / 2;

  private final Engine engine;
  private final LiveTasks live;
  private final Repeat repeat;
  private final long period;
  private final @Nullable Object inherited = Extras.inherit();

  /** Stands in for the superclass's waits, whose timeouts do not follow the {@link Clock}. */
  private final Gate settled = new Gate();

  /** The user's code, for dumps; dropped at the end. */
  private @Nullable Object source;

  private volatile long due;
  private volatile @Nullable Run latestRun;

  /** Creates a task that has no timer yet. {@code period} is in nanoseconds. */
  public ScheduledTask(
      Engine engine, LiveTasks live, Object source, Callable<T> work, Repeat repeat, long period) {
    super(work);
    this.engine = engine;
    this.live = live;
    this.source = source;
    this.repeat = repeat;
    this.period = Math.min(period, LATEST);
  }

  /** Sets the timer of the first run; returns false if the executor is shut down. */
  public boolean start(long delayNanos) {
    return arm(Clock.after(delayNanos));
  }

  private boolean arm(long time) {
    Run run = new Run();
    if (!live.add(run)) {
      return false;
    }
    due = Math.min(time, LATEST);
    latestRun = run;
    try {
      engine.timers().insert(run.timer, due);
    } catch (OutOfMemoryError notInHeap) {
      live.withdraw(run);
      throw notInHeap;
    }
    engine.timers().announce(due);
    if (engine.goroutines().isClosed()) {
      run.callOffInClosedEngine();
    } else if (super.isDone() || run.wasCancelled() || mustStopRepeating()) {
      run.callOff();
    }
    return true;
  }

  private boolean mustStopRepeating() {
    return isPeriodic() && live.isClosed();
  }

  /** After {@link LiveTasks#close}. Cancels the periodic tasks that wait for their next run. */
  public static void cancelPeriodic(LiveTasks live) {
    for (G g : live.snapshot()) {
      if (g instanceof ScheduledTask<?>.Run run && run.task().isPeriodic()) {
        run.callOff();
      }
    }
  }

  /** After every listed goroutine has been cancelled. Takes out the tasks that are not yet due. */
  public static List<Runnable> removePending(LiveTasks live) {
    List<Runnable> removed = new ArrayList<>();
    for (G g : live.snapshot()) {
      if (g instanceof ScheduledTask<?>.Run run && run.timer.stop()) {
        live.withdraw(run);
        removed.add(run.task());
      }
    }
    return removed;
  }

  @Override
  public void run() {
    if (!isPeriodic()) {
      super.run();
    } else if (mustStopRepeating() || (runAndReset() && !armNext())) {
      cancelQuietly();
    }
  }

  private boolean armNext() {
    try {
      return arm((repeat == Repeat.FIXED_RATE ? due : Clock.now()) + period);
    } catch (OutOfMemoryError noNextRun) {
      setException(noNextRun);
      return false;
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    Headroom.ensure();
    Simulator.choicePoint();
    return super.cancel(mayInterruptIfRunning);
  }

  /** Never blocks, so runtime code may call it. */
  private void cancelQuietly() {
    super.cancel(false);
  }

  @Override
  protected void done() {
    source = null;
    Run run = latestRun;
    if (run != null) {
      run.callOff();
    }
    settled.open();
  }

  @Override
  public boolean isDone() {
    Simulator.choicePoint();
    return super.isDone();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    if (!super.isDone() && G.current() instanceof ScheduledTask<?>.Run run && equals(run.task())) {
      throw new IllegalStateException("a task cannot wait for its own end");
    }
    await(NEVER);
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (!await(Clock.after(unit.toNanos(timeout)))) {
      throw new TimeoutException();
    }
    return super.get();
  }

  private boolean await(long deadline) throws InterruptedException {
    Headroom.ensure();
    SafePoint.poll();
    return super.isDone() || settled.await(WaitReason.JOIN, deadline);
  }

  @Override
  public boolean isPeriodic() {
    return repeat != Repeat.ONCE;
  }

  @Override
  public long getDelay(TimeUnit unit) {
    return unit.convert(due - Clock.now(), NANOSECONDS);
  }

  @Override
  public int compareTo(Delayed other) {
    return other instanceof ScheduledTask<?> task
        ? Long.compare(due, task.due)
        : Long.compare(getDelay(NANOSECONDS), other.getDelay(NANOSECONDS));
  }

  /** One run of the task. */
  private final class Run extends G implements LiveTasks.Member {
    final Timer timer = new Trigger();
    private @Nullable G[] page = LiveTasks.NO_PAGE;
    private int index;

    Run() {
      inherit(ScheduledTask.this.inherited);
    }

    ScheduledTask<T> task() {
      return ScheduledTask.this;
    }

    /** Cancels the task, if this run's timer is still pending. */
    void callOff() {
      if (timer.stop()) {
        discard();
      }
    }

    /**
     * As {@link #callOff}, but an engine that has ended takes no timer, so there may be none to
     * stop. It runs no goroutine either, so a second discard does no harm.
     */
    void callOffInClosedEngine() {
      if (timer.stop() || engine.goroutines().isTerminated()) {
        discard();
      }
    }

    /** For a run that will never be spawned. */
    private void discard() {
      cancelQuietly();
      live.withdraw(this);
    }

    @Override
    protected void execute() throws Throwable {
      run();
      if (state() == State.FAILED) {
        throw exceptionNow(); // So that the stack is not reused.
      }
    }

    /** The future has the failure already. */
    @Override
    protected void failed(Throwable failure) {}

    @Override
    public @Nullable Object body() {
      return source;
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

    private final class Trigger extends Timer {
      @Override
      protected void fire(long now) {
        if (!engine.spawner().trySpawnCallback(Run.this)) {
          discard();
        }
      }

      @Override
      protected void postpone(long time) {
        engine.timers().start(this, time);
      }

      @Override
      public boolean outlivesScheduler() {
        return false;
      }

      @Override
      protected void dropped() {
        discard();
      }
    }
  }
}
