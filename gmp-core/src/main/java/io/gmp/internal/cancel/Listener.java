package io.gmp.internal.cancel;

/**
 * Something to do when a {@link CancelNode} is cancelled. The canceller and {@link #detach} race to
 * remove it from the node's list, so either {@link #cancelled} runs or the detach succeeds, never
 * both.
 */
public abstract non-sealed class Listener extends Dependent {
  /** Creates a listener that is not yet attached. */
  protected Listener(CancelNode node) {
    super(node);
  }

  /** Runs on a canceller's thread with no lock held, never in runtime code. Must not throw. */
  protected abstract void cancelled();

  /** Starts listening, once. If the node is already cancelled, runs {@link #cancelled} instead. */
  public final void attach() {
    if (!enlist()) {
      cancelled();
    }
  }

  /** Stops listening; returns true if this call is what kept {@link #cancelled} from running. */
  public final boolean detach() {
    return leave();
  }
}
