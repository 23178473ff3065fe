package io.gmp;

/** Thrown by {@link Go#exit} to end a goroutine quietly. Code that catches it should rethrow it. */
public final class GoExit extends Error {
  private static final long serialVersionUID = 1;

  GoExit() {
    super("Go.exit()", null, true, false);
  }
}
