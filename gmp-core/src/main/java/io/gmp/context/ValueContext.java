package io.gmp.context;

import io.gmp.chan.Chan;
import io.gmp.chan.ReceiveChan;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A context with no end of its own: it ends with its scope, if it has one. */
final class ValueContext implements BaseContext {
  static final Context BACKGROUND = new ValueContext(null, null);

  private final @Nullable Cancellable scope;
  private final @Nullable Binding values;

  ValueContext(@Nullable Cancellable scope, @Nullable Binding values) {
    this.scope = scope;
    this.values = values;
  }

  @Override
  public @Nullable Cancellable scope() {
    return scope;
  }

  @Override
  public @Nullable Binding values() {
    return values;
  }

  /**
   * Where Go returns a nil channel, this returns a new one each time. Every select would contend
   * for a shared one, which would also keep its waiters reachable and so hide their leaks.
   */
  @Override
  public ReceiveChan<Void> done() {
    return scope == null ? Chan.<Void>unbuffered().receiveOnly() : scope.done();
  }

  @Override
  public @Nullable Instant deadline() {
    return scope == null ? null : scope.deadline();
  }

  @Override
  public String toString() {
    return scope == null ? "Context[never ends]" : scope.toString();
  }
}
