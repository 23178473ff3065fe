package io.gmp.context;

import static java.util.Objects.requireNonNull;

import io.gmp.Call;
import io.gmp.internal.Failures;
import io.gmp.internal.cancel.Listener;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Interrupts one thread during one {@link Context#call}. When the call ends, the caller tries to
 * detach this listener. If that succeeds, no interrupt will come. Otherwise the caller waits until
 * the canceller has delivered the interrupt, and then clears it.
 */
final class Interrupter extends Listener {
  private final Cancellable scope;
  private final Gate delivered = new Gate();

  /** Last, so that no allocation can fail between taking the claim and {@link #guard}. */
  private final InterruptFlag.Claim flag = InterruptFlag.claim();

  Interrupter(Cancellable scope) {
    super(scope);
    this.scope = scope;
  }

  <T extends @Nullable Object, X extends Exception> T guard(Call<T, X> call)
      throws X, InterruptedException {
    boolean finished = false;
    try {
      attach();
      return call.call();
    } catch (Exception e) {
      finished = true;
      if (finish(e)) {
        CancellationException err = requireNonNull(scope.err());
        throw Failures.isOnlyInterruption(e) ? err : Failures.unchecked(Failures.suppress(err, e));
      }
      throw e;
    } finally {
      if (!finished) {
        finish(null);
      }
    }
  }

  @Override
  protected void cancelled() {
    try {
      flag.raise();
    } finally {
      delivered.open();
    }
  }

  /** Returns whether the context interrupted the call. */
  private boolean finish(@Nullable Exception thrown) {
    try {
      if (detach()) {
        return false;
      }
      delivered.awaitUninterruptibly(WaitReason.SEMACQUIRE);
      flag.lower(thrown);
      return true;
    } finally {
      flag.close();
    }
  }
}
