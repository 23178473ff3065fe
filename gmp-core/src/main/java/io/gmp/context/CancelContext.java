package io.gmp.context;

/**
 * A context together with Go's {@code cancel} function. Only the first end counts; later cancels do
 * nothing. A cancelled context leaves its parent and stops its timer.
 */
public sealed interface CancelContext extends Context, AutoCloseable permits Cancellable {
  /** Ends this context and all derived from it. It does not wait for their work to stop. */
  void cancel();

  /**
   * As {@link #cancel()}, like a {@code CancelCauseFunc}.
   *
   * @param cause what {@link #cause} returns from now on
   */
  void cancel(Throwable cause);

  /** As {@link #cancel()}, so that {@code try} stands for {@code defer cancel()}. */
  @Override
  void close();
}
