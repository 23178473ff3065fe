package io.gmp;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.Settings;
import io.gmp.internal.inspect.FlightEvents;
import io.gmp.internal.monitor.Shutdown;
import io.gmp.internal.monitor.Sysmon;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.sched.Spawner;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A set of Ps and the goroutines that run on them. Most programs use the default one through {@link
 * Go}; build another to give it other settings or to be able to close it. To isolate a workload,
 * use a {@link Lane}.
 *
 * {@snippet :
 * try (var scheduler = Scheduler.builder().maxProcs(4).build()) {
 *   int answer = scheduler.call(() -> 6 * 7);
 * }
 * }
 *
 * <p>Once a scheduler is closed, a spawn from anything but its own goroutines throws {@link
 * java.util.concurrent.RejectedExecutionException}. Every spawn that is accepted runs exactly once.
 */
public final class Scheduler implements AutoCloseable {
  final Engine engine;

  /** Copied from the engine, which saves each spawn a dependent load. */
  private final Spawner spawner;

  /** Null in a simulation. */
  private final @Nullable Sysmon sysmon;

  private final @Nullable PanicHandler panicHandler;
  private final @Nullable UnaryOperator<Body> propagator;

  Scheduler(
      Config config,
      @Nullable PanicHandler panicHandler,
      @Nullable UnaryOperator<Body> propagator,
      boolean isDefault) {
    this.panicHandler = panicHandler;
    this.propagator = propagator;
    engine = new Engine(config, this);
    spawner = engine.spawner();
    engine.probes().attach(new FlightEvents(engine));
    sysmon = Sysmon.start(engine, isDefault);
  }

  /** For a simulation, which runs the engine itself. */
  Scheduler(Config config, Simulator simulator, PanicHandler panicHandler) {
    this.panicHandler = panicHandler;
    propagator = null;
    sysmon = null;
    engine = new Engine(config, this, simulator);
    spawner = engine.spawner();
  }

  /** {@return a builder with the default settings} */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Starts a goroutine on this scheduler, as {@link Go#spawn(Body)} does on the caller's.
   *
   * @param body its code
   * @return its handle
   */
  public Goroutine spawn(Body body) {
    return spawn((Runnable) body);
  }

  /**
   * Starts a goroutine that runs an existing {@link Runnable}.
   *
   * @param body its code
   * @return its handle
   */
  public Goroutine spawn(Runnable body) {
    return start(new GoroutineHandle("", prepare(body)));
  }

  /**
   * Starts a named goroutine. Its thread has that name while it runs.
   *
   * @param name any text, not necessarily unique
   * @param body its code
   * @return its handle
   */
  public Goroutine spawn(String name, Body body) {
    return start(new GoroutineHandle(requireNonNull(name, "name"), prepare(body)));
  }

  /**
   * Starts a goroutine that has a result. Its failure goes to the task, not to the panic handler.
   *
   * @param <T> the result
   * @param callable its code
   * @return the task, through which to await its result or cancel it
   */
  public <T extends @Nullable Object> Task<T> async(Callable<? extends T> callable) {
    return start(new TaskHandle<T>(requireNonNull(callable, "callable"), this));
  }

  /**
   * Runs {@code body} as a goroutine and waits for it. It fails as {@link Task#await} does.
   *
   * @param body its code
   * @throws InterruptedException if the caller is interrupted; the goroutine is then cancelled
   */
  public void run(Body body) throws InterruptedException {
    requireNonNull(body, "body");
    call(
        () -> {
          try {
            body.execute();
            return true;
          } catch (GoExit quiet) {
            return false;
          }
        });
  }

  /**
   * Runs {@code callable} as a goroutine and waits for it. It fails as {@link Task#await} does.
   *
   * @param <T> the result
   * @param callable its code
   * @return its result
   * @throws InterruptedException if the caller is interrupted; the goroutine is then cancelled
   */
  public <T extends @Nullable Object> T call(Callable<? extends T> callable)
      throws InterruptedException {
    Task<T> task = this.<T>async(callable);
    try {
      return task.await();
    } catch (InterruptedException e) {
      if (task.cancel(true)) {
        throw e;
      }
      Thread.currentThread().interrupt(); // It has just finished, and its result must not be lost.
      return task.await();
    }
  }

  /**
   * Returns a new executor that starts a goroutine for each task. It stands in for {@link
   * java.util.concurrent.Executors#newVirtualThreadPerTaskExecutor}.
   *
   * {@snippet :
   * try (var executor = Go.scheduler().newExecutor()) {
   *   Future<String> page = executor.submit(() -> fetch(url));
   * }
   * }
   *
   * <p>Shutting it down concerns its own tasks alone: not the scheduler, other executors, or
   * goroutines that its tasks spawn. No task waits in a queue of the executor's, so {@code
   * shutdownNow} returns an empty list; it interrupts every task, and one that has not started runs
   * interrupted. What escapes a task given to {@code execute} is a panic. A task's thread is
   * borrowed, as {@link Go} describes.
   *
   * @return an executor that holds no thread, so it need not be shut down
   */
  public ExecutorService newExecutor() {
    return new GoExecutor(this, null);
  }

  /**
   * Returns a new executor like {@link #newExecutor} that can also delay and repeat tasks, on the
   * Ps' timers. It stands in for {@link java.util.concurrent.Executors#newScheduledThreadPool}.
   *
   * {@snippet :
   * var executor = Go.scheduler().newScheduledExecutor();
   * executor.scheduleAtFixedRate(cache::refresh, 0, 30, TimeUnit.SECONDS);
   * }
   *
   * <p>Each run is a new goroutine, in the {@link Lane} of the code that scheduled it. So tasks
   * that are due together run at the same time, in no fixed order; runs of one periodic task never
   * overlap. A cancelled task is let go at once. As in the JDK, {@code shutdown} cancels periodic
   * tasks and lets delayed ones run, and {@code shutdownNow} returns those that were not yet due.
   * Once the scheduler is closed, no further run starts: a task is cancelled when it falls due or
   * when the scheduler ends.
   *
   * @return an executor that holds no thread, and so keeps no JVM alive
   */
  public ScheduledExecutorService newScheduledExecutor() {
    return new ScheduledGoExecutor(this);
  }

  /**
   * Returns a factory of virtual threads that run on this scheduler. Each is one goroutine from its
   * start to its end and is never reused, so it can be kept, named, joined and interrupted.
   *
   * {@snippet :
   * Thread worker = Go.scheduler().threadFactory().newThread(job);
   * worker.start();
   * worker.join();
   * }
   *
   * <p>{@link Builder#propagate} is applied in {@code newThread}. What escapes the task goes to the
   * thread's own uncaught-exception handler if one was set, and is otherwise a panic. On a closed
   * scheduler, {@link Thread#start} throws {@link java.util.concurrent.RejectedExecutionException}.
   *
   * @return the factory
   */
  public ThreadFactory threadFactory() {
    return new GoThreadFactory(this, null);
  }

  /**
   * Begins to build a lane: a group of goroutines with its own share of the Ps, and its own limits.
   *
   * @param name any text that is not empty, and that no other lane of this scheduler has
   * @return a builder with the default settings
   */
  public Lane.Builder lane(String name) {
    return new Lane.Builder(this, name);
  }

  <H extends G> H start(H goroutine) {
    spawner.spawn(goroutine);
    return goroutine;
  }

  /** Checks a body and applies {@code propagate}. */
  Runnable prepare(Runnable body) {
    requireNonNull(body, "body");
    return propagator == null
        ? body
        : propagate(body instanceof Body checked ? checked : body::run);
  }

  boolean propagates() {
    return propagator != null;
  }

  Body propagate(Body body) {
    return propagator == null
        ? body
        : requireNonNull(propagator.apply(body), "propagate returned null");
  }

  @Nullable PanicHandler panicHandler() {
    return panicHandler;
  }

  /** {@return the name given to {@link Builder#name}, or else one that gmp chose} */
  public String name() {
    return engine.config().name();
  }

  /** {@return the number of Ps, which is how many goroutines run at once} */
  public int maxProcs() {
    return engine.maxProcs();
  }

  /**
   * Changes the number of Ps, like {@code runtime.GOMAXPROCS}, and stops following the number of
   * CPUs. A goroutine whose P goes away runs on until its next safe point.
   *
   * @param count at most 1,024; as in Go, zero or less changes nothing
   * @return the previous number
   * @throws IllegalArgumentException if {@code count} is more than 1,024
   */
  public int maxProcs(int count) {
    return count <= 0 ? maxProcs() : resize(Builder.checkProcs(count));
  }

  /** Goes back to following {@link Runtime#availableProcessors}, whatever the settings say. */
  public void resetMaxProcs() {
    resize(Config.FOLLOW_CPUS);
  }

  private int resize(int count) {
    return sysmon == null ? maxProcs() : sysmon.resize().set(count);
  }

  Shutdown shutdown() {
    return requireNonNull(sysmon).shutdown();
  }

  /** {@return how many goroutines have been spawned and have not finished} */
  public int numGoroutine() {
    return (int) Math.min(engine.goroutines().live(), Integer.MAX_VALUE);
  }

  /**
   * Refuses spawns from outside, cancels every goroutine, and waits until they and the scheduler's
   * threads have ended. An interrupt does not cut the wait short. Closing again does no harm.
   *
   * @throws IllegalStateException on the default scheduler, or from one of this one's goroutines
   */
  @Override
  public void close() {
    refuseSpawns();
    Shutdown.cancelAll(engine);
    shutdown().awaitEnd();
  }

  /**
   * Refuses spawns from outside and waits for the goroutines to finish. Those left after {@code
   * grace} are cancelled but not waited for; the scheduler ends when they have.
   *
   * @param grace the longest to wait
   * @return true if none was left
   * @throws InterruptedException if the caller is interrupted; the rest are then cancelled too
   * @throws IllegalStateException on the default scheduler, or from one of this one's goroutines
   */
  public boolean close(Duration grace) throws InterruptedException {
    long deadline = Clock.after(grace);
    refuseSpawns();
    try {
      return shutdown().awaitEnd(deadline);
    } finally {
      Shutdown.cancelAll(engine);
    }
  }

  private void refuseSpawns() {
    if (DefaultScheduler.is(this)) {
      throw new IllegalStateException("the default scheduler cannot be closed");
    }
    if (engine.isSimulated()) {
      throw new IllegalStateException("a simulation's scheduler cannot be closed");
    }
    if (Engine.current() == engine) {
      throw new IllegalStateException(
          this + " cannot be closed from inside: it would wait for the calling goroutine");
    }
    engine.goroutines().close();
  }

  @Override
  public String toString() {
    return engine.config().title();
  }

  /** The settings of a scheduler. A value out of range throws {@link IllegalArgumentException}. */
  public static final class Builder {
    private static final long MIN_STACK = 256 << 10;
    private static final long MAX_STACK = 1L << 30;
    private static final Duration MIN_SLICE = Duration.ofMillis(1);
    private static final AtomicInteger UNNAMED = new AtomicInteger();

    private @Nullable String name;
    private int maxProcs = Config.DEFAULTS.maxProcs();
    private long timeSliceNanos = Config.DEFAULTS.timeSliceNanos();
    private int maxThreads = Config.DEFAULTS.maxThreads();
    private int maxOverrun = Config.DEFAULTS.maxOverrun();
    private long maxStack = Config.DEFAULTS.maxStack();
    private boolean freshThreads = Config.DEFAULTS.freshThreads();
    private boolean accounting;
    private @Nullable PanicHandler panicHandler;
    private @Nullable UnaryOperator<Body> propagator;

    private Builder() {}

    /**
     * Names the scheduler, for its threads and messages.
     *
     * @param name any text
     * @return this
     */
    public Builder name(String name) {
      this.name = requireNonNull(name, "name");
      return this;
    }

    /**
     * Fixes the number of Ps. By default it follows {@link Runtime#availableProcessors}.
     *
     * @param count from 1 to 1,024
     * @return this
     */
    public Builder maxProcs(int count) {
      maxProcs = checkProcs(count);
      return this;
    }

    private static int checkProcs(int count) {
      return (int) checkRange("maxProcs", count, 1, Config.MAX_PROCS);
    }

    /**
     * Sets how long a goroutine may compute before it has to give way; 10 ms by default.
     *
     * @param slice at least 1 ms, or zero for no preemption and no overrun. The Ps of blocked
     *     goroutines are handed off either way.
     * @return this
     */
    public Builder timeSlice(Duration slice) {
      if (!requireNonNull(slice, "slice").isZero() && slice.compareTo(MIN_SLICE) < 0) {
        throw new IllegalArgumentException("timeSlice must be zero or at least 1 ms: " + slice);
      }
      timeSliceNanos = TimeUnit.NANOSECONDS.convert(slice);
      return this;
    }

    /**
     * Limits the platform threads that run goroutines; 10,000 by default. At the limit, work waits
     * for a thread and one warning is logged.
     *
     * @param count at least 1
     * @return this
     */
    public Builder maxThreads(int count) {
      maxThreads = (int) checkRange("maxThreads", count, 1, Integer.MAX_VALUE);
      return this;
    }

    /**
     * Limits how many goroutines may compute without a P, because they reached no safe point while
     * other work waited; 256 by default.
     *
     * @param count zero or more
     * @return this
     */
    public Builder maxOverrun(int count) {
      maxOverrun = (int) checkRange("maxOverrun", count, 0, Integer.MAX_VALUE);
      return this;
    }

    /**
     * Sets how far a goroutine can grow between two switches; 64 MB by default. Frames from before
     * a switch are on the heap. Each platform thread reserves that much address space, and uses
     * memory only for what it touches.
     *
     * @param bytes from 256 KB to 1 GB
     * @return this
     */
    public Builder maxStack(long bytes) {
      maxStack = checkRange("maxStack", bytes, MIN_STACK, MAX_STACK);
      return this;
    }

    /**
     * Gives each goroutine a new virtual thread, which is slower but lifts the rules on borrowed
     * threads that {@link Go} states.
     *
     * @param fresh false by default
     * @return this
     */
    public Builder freshThreads(boolean fresh) {
      freshThreads = fresh;
      return this;
    }

    /**
     * Keeps each goroutine's {@link Goroutine#runningTime}, at the cost of one reading of the clock
     * for each switch. {@code -Dgmp.debug=accounting=1} does the same for the default scheduler.
     *
     * @param on false by default
     * @return this
     */
    public Builder accounting(boolean on) {
      accounting = on;
      return this;
    }

    /**
     * Replaces the default treatment of a panic, which is to pass it to the thread's
     * uncaught-exception handler or the JVM's default one, and if neither is set to log it to the
     * {@link System.Logger} {@code io.gmp}.
     *
     * @param handler called for each panic
     * @return this
     */
    public Builder onPanic(PanicHandler handler) {
      panicHandler = requireNonNull(handler, "handler");
      return this;
    }

    /**
     * Wraps the body of every goroutine, to carry a logging or tracing context across the spawn.
     *
     * @param propagator called on the spawner. If it throws, so does the spawn, which has no
     *     effect.
     * @return this
     */
    public Builder propagate(UnaryOperator<Body> propagator) {
      this.propagator = requireNonNull(propagator, "propagator");
      return this;
    }

    /** {@return a new scheduler, which the caller should close} */
    public Scheduler build() {
      return start(maxProcs, false);
    }

    /**
     * Installs the default scheduler. Without {@link #maxProcs}, it reads the system property
     * {@code gmp.maxProcs} and then the environment variable {@code GOMAXPROCS}.
     *
     * @return the default scheduler
     * @throws IllegalStateException if that already exists
     */
    public Scheduler buildDefault() {
      return DefaultScheduler.install(this);
    }

    Scheduler startDefault(List<String> warnings) {
      return start(maxProcs == Config.FOLLOW_CPUS ? Settings.maxProcs(warnings) : maxProcs, true);
    }

    private Scheduler start(int procs, boolean asDefault) {
      String title = name;
      if (title == null) {
        title = asDefault ? Config.DEFAULTS.name() : "gmp" + UNNAMED.incrementAndGet();
      }
      Config config =
          new Config(
              title,
              procs,
              timeSliceNanos,
              maxThreads,
              maxOverrun,
              maxStack,
              freshThreads,
              Config.DEFAULTS.keepAliveNanos());
      Scheduler scheduler = new Scheduler(config, panicHandler, propagator, asDefault);
      if (accounting) {
        scheduler.engine.accounting().turnOn();
      }
      return scheduler;
    }

    static long checkRange(String setting, long value, long min, long max) {
      if (value < min || value > max) {
        throw new IllegalArgumentException(
            setting + " must be from " + min + " to " + max + ": " + value);
      }
      return value;
    }
  }
}
