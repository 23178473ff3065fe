package io.gmp.context;

import static java.util.Objects.requireNonNull;

import io.gmp.Body;
import io.gmp.Call;
import io.gmp.chan.ReceiveChan;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Carries cancellation, a deadline and values along a piece of work, like {@code context.Context}.
 * Contexts form a tree: when one ends, so do all that were derived from it, before the cancel
 * returns. Any thread may use a context, and it outlives the scheduler it was made in.
 *
 * {@snippet :
 * try (var context = Context.background().withTimeout(Duration.ofSeconds(1))) {
 *   String reply = context.call(replies::receive);
 * }
 * }
 *
 * <p>A context interrupts a thread only inside {@link #call}, since an interrupt closes JDK sockets
 * and file channels. Other code selects on {@link #done} or checks {@link #isDone}.
 */
public sealed interface Context permits CancelContext, BaseContext {
  /** {@return the root, which never ends and has no values} */
  static Context background() {
    return ValueContext.BACKGROUND;
  }

  /** {@return a child that can be cancelled} Close it, or this context keeps it until it ends. */
  CancelContext withCancel();

  /**
   * Returns a child that ends after a time, unless this context ends first.
   *
   * @param timeout if zero or negative, the child has already ended
   * @return the child; close it to release its timer
   */
  CancelContext withTimeout(Duration timeout);

  /**
   * As {@link #withTimeout(Duration)}, like {@code WithTimeoutCause}.
   *
   * @param timeout how long the child lasts
   * @param cause its {@link #cause} if that time runs out, and not otherwise
   * @return the child
   */
  CancelContext withTimeout(Duration timeout, Throwable cause);

  /**
   * Returns a child that ends at a time, unless this context ends first. The time left is measured
   * now, so setting the system clock afterwards has no effect.
   *
   * @param deadline if past, the child has already ended
   * @return the child; close it to release its timer
   */
  CancelContext withDeadline(Instant deadline);

  /**
   * As {@link #withDeadline(Instant)}, like {@code WithDeadlineCause}.
   *
   * @param deadline when the child ends
   * @param cause its {@link #cause} if that time comes, and not otherwise
   * @return the child
   */
  CancelContext withDeadline(Instant deadline, Throwable cause);

  /**
   * Returns a child that also carries a value.
   *
   * @param key hides any value that this context has for it
   * @param value not null
   * @param <V> the value
   * @return the child, which ends with this context
   */
  <V> Context withValue(Key<V> key, V value);

  /** {@return a context with these values that has no deadline and never ends} */
  Context withoutCancel();

  /**
   * Looks up a value.
   *
   * @param key what to look for
   * @param <V> the value
   * @return the one given nearest to this context, or null if there is none
   */
  <V> @Nullable V value(Key<V> key);

  /** {@return a channel that closes when this context ends} */
  ReceiveChan<Void> done();

  /** {@return whether this context has ended} If so, {@link #done} is closed, and vice versa. */
  boolean isDone();

  /**
   * {@return how this context ended, or null if it has not} It is a {@link
   * DeadlineExceededException} if time ran out, and is the same object every time. Since many
   * callers share it, it ignores {@link Throwable#addSuppressed}.
   */
  @Nullable CancellationException err();

  /** {@return the cause given when this context ended, or else {@link #err}} */
  @Nullable Throwable cause();

  /** {@return when this context will end by itself, or null if it will not} */
  @Nullable Instant deadline();

  /**
   * Runs code in a new goroutine once this context has ended, at once if it already has. The
   * goroutine belongs to the caller's scheduler, or to the default one if that has closed by then.
   *
   * @param body the goroutine's code
   * @return the way to cancel it
   */
  Registration afterFunc(Body body);

  /**
   * Makes a blocking call on the calling thread, and interrupts it if this context ends meanwhile.
   * That interrupt never outlasts the call.
   *
   * <p>If the call returns, so does this, even if the context has just ended: an element received
   * or a lock taken is never lost. If it throws an exception after the context's interrupt, this
   * throws {@link #err} instead. If that exception says more than that the call was interrupted, as
   * a failed rollback's does, this throws a copy of {@code err} that has it as a suppressed
   * exception.
   *
   * <p>If anything else also interrupted the thread during the call, such as {@code shutdownNow}, a
   * cancel of the goroutine or an enclosing {@code call}, the flag is left set.
   *
   * @param call what to do; it is not made if this context has already ended
   * @param <T> the result
   * @param <X> what the call throws
   * @return the call's result
   * @throws X if the call fails
   * @throws CancellationException if this context ended first
   * @throws InterruptedException if the caller is interrupted by something else
   */
  <T extends @Nullable Object, X extends Exception> T call(Call<T, X> call)
      throws X, InterruptedException;

  /**
   * As {@link #call}, for a call without a result: {@code context.run(() -> jobs.send(job))}.
   *
   * @param action what to do
   * @param <X> what the action throws
   * @throws X if the action fails
   * @throws CancellationException if this context ended first
   * @throws InterruptedException if the caller is interrupted by something else
   */
  <X extends Exception> void run(Action<X> action) throws X, InterruptedException;

  /**
   * A {@link Call} without a result.
   *
   * @param <X> what it throws besides {@link InterruptedException}
   */
  @FunctionalInterface
  interface Action<X extends Exception> {
    /**
     * Does the work.
     *
     * @throws X if it fails
     * @throws InterruptedException if it is interrupted
     */
    void run() throws X, InterruptedException;
  }

  /** Code that {@link #afterFunc} is holding until a context ends. */
  sealed interface Registration extends AutoCloseable permits AfterFunc {
    /**
     * Keeps the code from running. It does not wait for code that has started.
     *
     * @return true if this call is what kept it from running
     */
    boolean stop();

    /** As {@link #stop}. */
    @Override
    void close();
  }

  /**
   * Names a value. Keys are compared by identity, so only code that can see one can use it.
   *
   * @param <V> the value
   */
  @SuppressWarnings("UnusedTypeParameter") // It ties withValue to value.
  final class Key<V> {
    private final String name;

    private Key(String name) {
      this.name = name;
    }

    /**
     * Creates a key that differs from every other.
     *
     * @param name for {@link #toString} alone
     * @param <V> the value
     * @return the key
     */
    public static <V> Key<V> of(String name) {
      return new Key<>(requireNonNull(name, "name"));
    }

    @Override
    public String toString() {
      return name;
    }
  }
}
