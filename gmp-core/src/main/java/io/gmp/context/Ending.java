package io.gmp.context;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Suppression;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Why a context ended. The descendants that ended with it share the same object. */
final class Ending {
  private static final VarHandle ERR =
      Fields.handle(MethodHandles.lookup(), "err", CancellationException.class);

  private final boolean expired;
  private final @Nullable Throwable cause;

  /** Made on demand: a stack trace is expensive, and most contexts are never asked for one. */
  private volatile @Nullable CancellationException err;

  Ending(boolean expired, @Nullable Throwable cause) {
    this.expired = expired;
    this.cause = cause;
  }

  CancellationException err() {
    if (err == null) {
      CancellationException made =
          expired ? new DeadlineExceededException() : new CancellationException("context canceled");
      made.initCause(cause);
      Suppression.disable(made);
      ERR.compareAndSet(this, (CancellationException) null, made);
    }
    return requireNonNull(err);
  }

  Throwable cause() {
    return cause == null ? err() : cause;
  }

  @Override
  public String toString() {
    return expired ? "deadline exceeded" : "canceled";
  }
}
