package io.gmp.context;

import java.util.concurrent.CancellationException;

/** The {@link Context#err} of a context whose time ran out: {@code context.DeadlineExceeded}. */
public final class DeadlineExceededException extends CancellationException {
  private static final long serialVersionUID = 1;

  /** Creates the exception, with Go's message. */
  public DeadlineExceededException() {
    super("context deadline exceeded");
  }
}
