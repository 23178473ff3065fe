package io.gmp.internal.parallel;

import io.gmp.internal.Failures;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** What went wrong in one {@code Parallel} call. The first is thrown, with the rest suppressed. */
final class FirstFailure {
  /** Unchecked, or the caller's own interrupt. */
  private volatile @Nullable Throwable first;

  /** Only the caller uses this. */
  private boolean interrupted;

  boolean any() {
    return first != null;
  }

  boolean callerWasInterrupted() {
    return interrupted;
  }

  /** Records a failure, from any thread. */
  synchronized void add(Throwable failure) {
    Throwable earlier = first;
    if (earlier == null) {
      boolean unchecked = failure instanceof RuntimeException || failure instanceof Error;
      first = unchecked ? failure : new CompletionException(failure);
    } else {
      first = Failures.suppress(earlier, failure);
    }
  }

  /** Records what was thrown on the caller's own thread, where an interrupt is the caller's. */
  synchronized void addCallers(Throwable thrown) {
    if (!(thrown instanceof InterruptedException)) {
      add(thrown);
      return;
    }
    interrupted = true;
    if (first == null) {
      first = thrown;
    } else {
      addSuppressedOf(thrown);
    }
  }

  /** Keeps the failures suppressed in an interrupt that need not be reported itself. */
  void addSuppressedOf(Throwable interrupt) {
    for (Throwable failure : interrupt.getSuppressed()) {
      add(failure);
    }
  }

  /** For the caller, once no piece runs. An interrupt that is not thrown stays in the flag. */
  void throwIfAny() throws InterruptedException {
    Throwable thrown = first;
    if (thrown instanceof InterruptedException interrupt) {
      throw interrupt;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (thrown != null) {
      throw Failures.unchecked(thrown);
    }
  }
}
