package io.gmp.sync;

import static java.util.Objects.requireNonNull;

import io.gmp.Body;
import io.gmp.internal.sched.SafePoint;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one action, however many ask, like {@code sync.Once}. The action happens before any call of
 * {@link #run} returns.
 *
 * {@snippet :
 * static final Supplier<Config> CONFIG = Once.value(Config::load);
 * }
 */
public final class Once {
  private final Mutex mutex = new Mutex();
  private volatile boolean done;

  /** Read without the lock. That is safe: a thread can see itself here only by its own write. */
  private @Nullable Thread runner;

  /** Creates a {@code Once} that has run nothing. */
  public Once() {}

  /**
   * Runs {@code action} if this is the first call, and otherwise waits, uninterruptibly, until the
   * first has finished. An action that throws counts as done, and only its own caller sees the
   * failure. Go calls this {@code Do}.
   *
   * @param action what to run
   * @throws IllegalStateException if called from the action itself, where Go would deadlock
   */
  public void run(Runnable action) {
    requireNonNull(action, "action");
    SafePoint.poll();
    if (!done) {
      runOrWait(action);
    }
  }

  /**
   * As {@link #run(Runnable)}, for an action that may throw checked exceptions. Such a failure
   * becomes the cause of a {@link java.util.concurrent.CompletionException}; after an interrupt,
   * the flag is set again.
   *
   * @param action what to run
   * @throws IllegalStateException if called from the action itself
   */
  public void run(Body action) {
    run((Runnable) action);
  }

  private void runOrWait(Runnable action) {
    if (Thread.currentThread().equals(runner)) {
      throw new IllegalStateException("Once was called from its own action");
    }
    mutex.lock();
    try {
      if (!done) {
        runner = Thread.currentThread();
        action.run();
      }
    } finally {
      runner = null;
      done = true;
      mutex.unlock();
    }
  }

  /**
   * Returns a supplier that calls {@code supplier} once, like {@code sync.OnceValue}. Every call
   * returns that result, or throws that failure, which then ignores {@link
   * Throwable#addSuppressed}.
   *
   * <p><b>A failure is kept for ever</b>, even one caused by the first caller's cancel or deadline.
   * If the supplier can be interrupted, run it in a goroutine of its own: keep a {@code Task} here,
   * and await that.
   *
   * @param supplier computes the value; it is let go afterwards
   * @param <T> the value, which may be null
   * @return the remembering supplier
   */
  public static <T extends @Nullable Object> Supplier<T> value(Supplier<? extends T> supplier) {
    return new Value<T>(requireNonNull(supplier, "supplier"));
  }

  private static final class Value<T extends @Nullable Object> implements Supplier<T> {
    private final Once once = new Once();
    private final Outcome<T> outcome = new Outcome<>();
    private final Runnable compute = this::compute;
    private @Nullable Supplier<? extends T> supplier;

    Value(Supplier<? extends T> supplier) {
      this.supplier = supplier;
    }

    private void compute() {
      outcome.record(requireNonNull(supplier)::get);
      outcome.share();
      supplier = null;
    }

    @Override
    public T get() {
      once.run(compute);
      return outcome.get();
    }
  }
}
