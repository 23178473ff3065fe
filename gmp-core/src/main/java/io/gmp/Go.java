package io.gmp;

import static java.util.Objects.requireNonNull;

import io.gmp.context.Context.Action;
import io.gmp.internal.FatalExit;
import io.gmp.internal.inspect.format.DeadlockWatch;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.parallel.Forks;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Extras;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Handoff;
import io.gmp.internal.sched.Labels;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.ThreadLock;
import io.gmp.internal.wait.Park;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Go's {@code go} statement and {@code runtime} package. Each method acts on the calling
 * goroutine's scheduler, or else on the default one, which starts on first use.
 *
 * {@snippet :
 * Task<String> page = Go.async(() -> fetch(url));
 * Go.spawn(() -> warmCache());
 * System.out.println(page.await());
 * }
 *
 * <p><b>Threads are borrowed.</b> A goroutine runs on a virtual thread that, as in a pool, has run
 * others before and will again. Its thread locals, name, interrupt flag, context class loader and
 * exception handler are reset in between. Do not keep {@link Thread#currentThread} past the end of
 * the body, to join or interrupt it; use the {@link Goroutine}. A lock or confined arena that a
 * body fails to release belongs to the thread's next user. {@link Scheduler.Builder#freshThreads}
 * removes these rules.
 */
public final class Go {
  private static final int CPUS = Runtime.getRuntime().availableProcessors();

  private Go() {}

  /**
   * Starts a goroutine: {@code go body()}. What escapes the body goes to the panic handler.
   *
   * @param body its code
   * @return its handle
   */
  public static Goroutine spawn(Body body) {
    return scheduler().spawn(body);
  }

  /**
   * Starts a goroutine that runs an existing {@link Runnable}.
   *
   * @param body its code
   * @return its handle
   */
  public static Goroutine spawn(Runnable body) {
    return scheduler().spawn(body);
  }

  /**
   * Starts a named goroutine. Its thread has that name while it runs.
   *
   * @param name any text, not necessarily unique
   * @param body its code
   * @return its handle
   */
  public static Goroutine spawn(String name, Body body) {
    return scheduler().spawn(name, body);
  }

  /**
   * Starts a goroutine that has a result. Its failure goes to the task, not to the panic handler.
   *
   * @param <T> the result
   * @param callable its code
   * @return the task, through which to await its result or cancel it
   */
  public static <T extends @Nullable Object> Task<T> async(Callable<? extends T> callable) {
    return scheduler().<T>async(callable);
  }

  /**
   * Runs a Go program on the default scheduler. It returns when {@code body} does, abandoning the
   * other goroutines, which keep no JVM alive. If {@code body} calls {@link #exit}, it returns when
   * they have all finished. Meanwhile a panic on any scheduler prints a report and ends the JVM
   * with status 2. So does a deadlock, once a garbage collection has proven that no thread could
   * wake any goroutine. Shutdown hooks then get five seconds. An interrupt does not cut the wait
   * short.
   *
   * @param body the main goroutine's code
   * @throws IllegalStateException if the caller is a goroutine
   */
  public static void main(Body body) {
    requireNonNull(body, "body");
    if (G.current() != null) {
      throw new IllegalStateException("Go.main() called from a goroutine");
    }
    Scheduler scheduler = scheduler();
    GoroutineHandle.Main.End end = new GoroutineHandle.Main.End();
    Panics.PROGRAMS.incrementAndGet();
    try {
      scheduler.start(new GoroutineHandle.Main(scheduler.prepare(body), end));
      DeadlockWatch.await(scheduler.engine, end.gate);
      if (end.exited) {
        DeadlockWatch.await(scheduler.engine, scheduler.shutdown().noGoroutines());
      }
      FatalExit.blockIfBegun();
    } finally {
      Panics.PROGRAMS.decrementAndGet();
    }
  }

  /**
   * Makes every virtual thread that is created from now on a goroutine, whoever creates it. Call it
   * first in {@code main}, or after {@link Scheduler.Builder#buildDefault}, since it starts the
   * default scheduler. A second call does nothing. {@code -javaagent:gmp-core.jar=--adopt} does the
   * same with no edit.
   *
   * {@snippet :
   * Go.adoptVirtualThreads();
   * try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
   *   executor.submit(() -> handle(request)); // Runs as a goroutine.
   * }
   * }
   *
   * <p>An adopted thread runs on the scheduler and in the lane of the goroutine that starts it, or
   * else on the default scheduler, and closing that scheduler cancels it. It is still the JDK's
   * virtual thread and is never reused. What escapes it goes to its uncaught-exception handler and
   * is no panic, and {@link Scheduler.Builder#propagate} is not applied.
   *
   * @throws IllegalStateException if another copy of gmp has adopted them; if later threads might
   *     escape, as they may once the JDK's scheduler has run any; or if this JDK's internals differ
   */
  public static void adoptVirtualThreads() {
    Adoption.begin();
  }

  /** {@return the calling goroutine, or null if the caller is not one} */
  public static @Nullable Goroutine current() {
    G g = G.current();
    if (g == null) {
      return null;
    }
    return g instanceof Goroutine handle ? handle : new GoroutineView(g);
  }

  /**
   * Parks the caller, like {@code time.Sleep}. Unlike {@link Thread#sleep}, it follows a
   * simulation's clock.
   *
   * @param duration zero or less returns at once, without yielding
   * @throws InterruptedException if the caller is interrupted
   */
  public static void sleep(Duration duration) throws InterruptedException {
    Park.sleepUntil(Clock.after(duration));
  }

  /** Lets other goroutines run, like {@code runtime.Gosched}. */
  public static void gosched() {
    Park.gosched();
  }

  /**
   * A safe point: gives way if the caller has used up its time slice, and otherwise only reads a
   * flag. Call it now and then in a long loop that makes no other gmp call.
   */
  public static void checkpoint() {
    SafePoint.poll();
  }

  /**
   * Makes a call that blocks its thread, such as file I/O or a native call, and lets other
   * goroutines use the P meanwhile. Without this the scheduler finds out by itself, but up to some
   * milliseconds later.
   *
   * @param <T> the result
   * @param <X> what the call throws
   * @param call the call
   * @return its result
   * @throws X if the call does
   * @throws InterruptedException if the call does
   */
  public static <T extends @Nullable Object, X extends Exception> T blocking(Call<T, X> call)
      throws X, InterruptedException {
    requireNonNull(call, "call");
    boolean entered = Handoff.enterSyscall();
    try {
      return call.call();
    } finally {
      if (entered) {
        Handoff.exitSyscall();
      }
    }
  }

  /**
   * As {@link #blocking}, for a call without a result: {@code Go.runBlocking(() ->
   * Files.delete(path))}.
   *
   * @param <X> what the action throws
   * @param action the call
   * @throws X if the action does
   * @throws InterruptedException if the action does
   */
  public static <X extends Exception> void runBlocking(Action<X> action)
      throws X, InterruptedException {
    requireNonNull(action, "action");
    Go.<Boolean, X>blocking(
        () -> {
          action.run();
          return true;
        });
  }

  /**
   * Makes a call with a label, like {@code pprof.Do}. Dumps, traces and profiles show it, and the
   * goroutines started during the call inherit it for life. On a plain thread only they have it.
   *
   * {@snippet :
   * Response response = Go.withLabel("tenant", tenant, () -> handle(request));
   * }
   *
   * @param <T> the result
   * @param <X> what the call throws
   * @param key from 1 to 256 characters; an outer label of that key is hidden during the call
   * @param value any text of at most 16,384 characters
   * @param call the call
   * @return its result
   * @throws X if the call does
   * @throws InterruptedException if the call does
   * @throws IllegalArgumentException if a length is out of range, or there would be over 128 keys
   */
  public static <T extends @Nullable Object, X extends Exception> T withLabel(
      String key, String value, Call<T, X> call) throws X, InterruptedException {
    requireNonNull(call, "call");
    Headroom.ensure();
    Labels outer = Extras.callersLabels();
    Extras.setCallersLabels(outer.with(key, value));
    try {
      return Forks.callApart(call);
    } finally {
      Extras.setCallersLabels(outer);
    }
  }

  /**
   * Ends the calling goroutine quietly, like {@code runtime.Goexit}. It throws {@link GoExit}, so
   * {@code finally} blocks run.
   *
   * @throws IllegalStateException if the caller is not a goroutine
   */
  public static void exit() {
    if (G.current() == null) {
      throw new IllegalStateException("Go.exit() called outside a goroutine");
    }
    throw new GoExit();
  }

  /**
   * Binds the calling goroutine to its OS thread, which then runs nothing else, like {@code
   * runtime.LockOSThread}. Calls nest. If the goroutine ends while locked, so does the thread.
   *
   * @throws IllegalStateException if the caller is not a goroutine
   */
  public static void lockOSThread() {
    ThreadLock.lock();
  }

  /** Undoes one {@link #lockOSThread}; does nothing if there is none. */
  public static void unlockOSThread() {
    ThreadLock.unlock();
  }

  /** {@return how many goroutines have been spawned and have not finished} */
  public static int numGoroutine() {
    return scheduler().numGoroutine();
  }

  /** {@return how many CPUs the process could use when gmp was loaded} */
  public static int numCPU() {
    return CPUS;
  }

  /** {@return the number of Ps, which is how many goroutines run at once} */
  public static int maxProcs() {
    return scheduler().maxProcs();
  }

  /**
   * Changes the number of Ps; see {@link Scheduler#maxProcs(int)}.
   *
   * @param count at most 1,024; as in Go, zero or less changes nothing
   * @return the previous number
   * @throws IllegalArgumentException if {@code count} is more than 1,024
   */
  public static int maxProcs(int count) {
    return scheduler().maxProcs(count);
  }

  /** {@return the calling goroutine's scheduler, or else the default one} */
  public static Scheduler scheduler() {
    return M.currentFacade() instanceof Scheduler own ? own : DefaultScheduler.get();
  }
}
