package io.gmp.context;

import static java.util.Objects.requireNonNull;

import io.gmp.chan.ReceiveChan;
import io.gmp.internal.cancel.CancelNode;
import io.gmp.internal.chan.Channel;
import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.timer.Timer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A context that is a node of the cancel tree.
 *
 * <p>One thread may create its channel or its timer while another cancels it. The first writes the
 * field and then reads the ending; the canceller writes the ending and then reads the field. At
 * least one sees the other's write, and it is safe for both to close the channel or stop the timer.
 */
final class Cancellable extends CancelNode implements BaseContext, CancelContext {
  private static final VarHandle DONE = Fields.handle(MethodHandles.lookup(), "done", Done.class);

  private record Done(Channel<Void> channel, ReceiveChan<Void> view) {}

  private final @Nullable Binding values;
  private final @Nullable Instant deadline;

  /** The deadline as a {@link Clock} time, which setting the system clock does not move. */
  private final long when;

  private volatile @Nullable Done done;
  volatile @Nullable Expiry expiry;

  private Cancellable(BaseContext parent, @Nullable Instant deadline, long when) {
    super(parent.scope());
    this.values = parent.values();
    this.deadline = deadline;
    this.when = when;
  }

  static Cancellable childOf(BaseContext parent) {
    Headroom.ensure();
    Cancellable scope = parent.scope();
    var child =
        new Cancellable(parent, parent.deadline(), scope == null ? Timer.NEVER : scope.when);
    child.attach();
    SafePoint.poll();
    return child;
  }

  static Cancellable childOf(
      BaseContext parent, Instant deadline, Duration left, @Nullable Throwable cause) {
    Headroom.ensure();
    long when = Clock.after(left);
    Cancellable scope = parent.scope();
    if (scope != null && scope.endsBefore(deadline, when)) {
      return childOf(parent);
    }
    var child = new Cancellable(parent, deadline, when);
    child.attach();
    var ending = new Ending(true, cause);
    if (left.isPositive()) {
      child.startTimer(ending);
    } else {
      child.end(ending);
    }
    SafePoint.poll();
    return child;
  }

  /** Both clocks must agree: the system clock may have been set since this context was made. */
  private boolean endsBefore(Instant otherDeadline, long otherWhen) {
    return deadline != null && deadline.isBefore(otherDeadline) && when <= otherWhen;
  }

  private void startTimer(Ending ending) {
    Expiry started = Expiry.start(this, when, ending);
    expiry = started;
    if (reason() != null) {
      started.stop();
    }
  }

  @Override
  public void cancel() {
    end(new Ending(false, null));
  }

  @Override
  public void cancel(Throwable cause) {
    end(new Ending(false, requireNonNull(cause, "cause")));
  }

  @Override
  public void close() {
    cancel();
  }

  /** Ends this context alone, as a timer may. Returns true if {@link #end} must follow. */
  boolean markEnded(Ending ending) {
    return cancelNode(ending);
  }

  void end(Ending ending) {
    Headroom.ensure();
    Simulator.choicePoint();
    cancelTree(ending);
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

  /** Also closes the channel, so that nobody finds this context ended and its channel open. */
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
