package io.gmp.context;

import static java.util.Objects.requireNonNull;

import io.gmp.Body;
import io.gmp.Call;
import io.gmp.internal.Failures;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * What all contexts share. Each points to its nearest cancellable ancestor and to its list of
 * values, so asking whether it has ended skips the values, and a look-up skips the other contexts.
 */
sealed interface BaseContext extends Context permits Cancellable, ValueContext {
  /** One entry in a list of values, nearest to the context first. */
  final class Binding {
    private final Key<?> key;
    private final Object value;
    private final @Nullable Binding outer;

    private Binding(Key<?> key, Object value, @Nullable Binding outer) {
      this.key = key;
      this.value = value;
      this.outer = outer;
    }
  }

  /** Returns the nearest context that can be cancelled, which may be this one. */
  @Nullable Cancellable scope();

  @Nullable Binding values();

  @Override
  default CancelContext withCancel() {
    return Cancellable.childOf(this);
  }

  @Override
  default CancelContext withTimeout(Duration timeout) {
    return expiringAfter(timeout, null);
  }

  @Override
  default CancelContext withTimeout(Duration timeout, Throwable cause) {
    return expiringAfter(timeout, requireNonNull(cause, "cause"));
  }

  private CancelContext expiringAfter(Duration timeout, @Nullable Throwable cause) {
    Instant now = Clock.wallTime();
    long seconds = requireNonNull(timeout, "timeout").toSeconds();
    Instant deadline;
    if (seconds >= Instant.MAX.getEpochSecond() - now.getEpochSecond()) {
      deadline = Instant.MAX;
    } else if (seconds <= Instant.MIN.getEpochSecond() - now.getEpochSecond()) {
      deadline = Instant.MIN;
    } else {
      deadline = now.plus(timeout);
    }
    return Cancellable.childOf(this, deadline, timeout, cause);
  }

  @Override
  default CancelContext withDeadline(Instant deadline) {
    return expiringAt(deadline, null);
  }

  @Override
  default CancelContext withDeadline(Instant deadline, Throwable cause) {
    return expiringAt(deadline, requireNonNull(cause, "cause"));
  }

  private CancelContext expiringAt(Instant deadline, @Nullable Throwable cause) {
    Duration left = Duration.between(Clock.wallTime(), requireNonNull(deadline, "deadline"));
    return Cancellable.childOf(this, deadline, left, cause);
  }

  @Override
  default <V> Context withValue(Key<V> key, V value) {
    var binding = new Binding(requireNonNull(key, "key"), requireNonNull(value, "value"), values());
    return new ValueContext(scope(), binding);
  }

  @Override
  default Context withoutCancel() {
    return new ValueContext(null, values());
  }

  @Override
  @SuppressWarnings("unchecked") // withValue pairs a Key<V> with a V.
  default <V> @Nullable V value(Key<V> key) {
    requireNonNull(key, "key");
    for (Binding binding = values(); binding != null; binding = binding.outer) {
      if (binding.key.equals(key)) {
        return (V) binding.value;
      }
    }
    return null;
  }

  /** A safe point, so that a loop which checks its context can also be preempted. */
  private @Nullable Ending checkEnded() {
    SafePoint.poll();
    Cancellable scope = scope();
    return scope == null ? null : scope.ending();
  }

  @Override
  default boolean isDone() {
    return checkEnded() != null;
  }

  @Override
  default @Nullable CancellationException err() {
    Ending ending = checkEnded();
    return ending == null ? null : Failures.handToCaller(ending.err());
  }

  @Override
  default @Nullable Throwable cause() {
    Ending ending = checkEnded();
    return ending == null ? null : ending.cause();
  }

  @Override
  default Registration afterFunc(Body body) {
    Headroom.ensure();
    Cancellable scope = scope();
    var afterFunc = new AfterFunc(scope == null ? Cancellable.childOf(this) : scope, body);
    afterFunc.attach();
    SafePoint.poll();
    return afterFunc;
  }

  @Override
  default <T extends @Nullable Object, X extends Exception> T call(Call<T, X> call)
      throws X, InterruptedException {
    Headroom.ensure();
    requireNonNull(call, "call");
    CancellationException err = err();
    if (err != null) {
      throw err;
    }
    Cancellable scope = scope();
    return scope == null ? call.call() : new Interrupter(scope).guard(call);
  }

  @Override
  default <X extends Exception> void run(Action<X> action) throws X, InterruptedException {
    requireNonNull(action, "action");
    this.<Boolean, X>call(
        () -> {
          action.run();
          return true;
        });
  }
}
