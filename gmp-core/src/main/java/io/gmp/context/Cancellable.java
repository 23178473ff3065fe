package io.gmp.context;

import static java.util.Objects.requireNonNull;

import io.gmp.chan.ReceiveChan;
import io.gmp.internal.cancel.CancelNode;
import io.gmp.internal.chan.Channel;
import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A context that is a node of the cancel tree.
 *
 * <p>Its channel and its timer may come into being while it is being cancelled. Their maker
 * publishes them and then looks for an ending; a canceller sets the ending and then looks for them.
 * At least one of the two sees the other, and both may safely act.
 */
final class Cancellable extends CancelNode implements BaseContext, CancelContext {
  private static final VarHandle DONE = Fields.handle(MethodHandles.lookup(), "done", Done.class);

  private record Done(Channel<Void> channel, ReceiveChan<Void> view) {}

  private final @Nullable Binding values;
  private final @Nullable Instant deadline;
  private volatile @Nullable Done done;
  volatile @Nullable Expiry expiry;

  private Cancellable(BaseContext parent, @Nullable Instant deadline) {
    super(parent.scope());
    this.values = parent.values();
    this.deadline = deadline;
  }

  static Cancellable childOf(BaseContext parent) {
    Headroom.ensure();
    var child = new Cancellable(parent, parent.deadline());
    child.attach();
    SafePoint.poll();
    return child;
  }

  static Cancellable childOf(
      BaseContext parent, Instant deadline, Duration left, @Nullable Throwable cause) {
    Headroom.ensure();
    Instant inherited = parent.deadline();
    if (inherited != null && inherited.isBefore(deadline)) {
      return childOf(parent);
    }
    var child = new Cancellable(parent, deadline);
    child.attach();
    child.expireAfter(left, cause);
    SafePoint.poll();
    return child;
  }

  private void expireAfter(Duration left, @Nullable Throwable cause) {
    if (!left.isPositive()) {
      end(true, cause);
      return;
    }
    Expiry started = Expiry.start(left, () -> end(true, cause));
    expiry = started;
    if (reason() != null) {
      started.stop();
    }
  }

  @Override
  public void cancel() {
    end(false, null);
  }

  @Override
  public void cancel(Throwable cause) {
    end(false, requireNonNull(cause, "cause"));
  }

  @Override
  public void close() {
    cancel();
  }

  private void end(boolean expired, @Nullable Throwable cause) {
    Headroom.ensure();
    Simulator.choicePoint();
    cancelTree(new Ending(expired, cause));
    SafePoint.poll();
  }

  @Override
  protected void ended() {
    closeChannel();
    Expiry timer = expiry;
    if (timer != null) {
      timer.stop();
    }
  }

  /** Helps the canceller, so that nobody learns of the end while the channel is still open. */
  @Nullable Ending ending() {
    Ending ending = (Ending) reason();
    if (ending != null) {
      closeChannel();
    }
    return ending;
  }

  private void closeChannel() {
    Done current = done;
    if (current != null) {
      current.channel.close();
    }
  }

  @Override
  public ReceiveChan<Void> done() {
    if (done == null) {
      var channel = new Channel<Void>(0);
      var made = new Done(channel, (ReceiveChan<Void>) channel.receiveOnly());
      DONE.compareAndSet(this, (Done) null, made);
    }
    if (reason() != null) {
      closeChannel();
    }
    return requireNonNull(done).view;
  }

  @Override
  public @Nullable Instant deadline() {
    return deadline;
  }

  @Override
  public Cancellable scope() {
    return this;
  }

  @Override
  public @Nullable Binding values() {
    return values;
  }

  @Override
  public String toString() {
    Ending ending = ending();
    if (ending != null) {
      return "Context[" + ending + "]";
    }
    return deadline == null ? "Context[live]" : "Context[live until " + deadline + "]";
  }
}
