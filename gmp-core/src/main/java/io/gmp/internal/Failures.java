package io.gmp.internal;

import java.util.concurrent.CompletionException;

/** The one rule for passing on the failure of awaited work. */
public final class Failures {
  private Failures() {}

  /** Throws an error; returns an unchecked exception as it is, and a checked one wrapped. */
  public static RuntimeException unchecked(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    return failure instanceof RuntimeException e ? e : new CompletionException(failure);
  }
}
