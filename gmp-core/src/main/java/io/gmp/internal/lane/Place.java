package io.gmp.internal.lane;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Membership;
import io.gmp.internal.timer.Timer;
import org.jspecify.annotations.Nullable;

/**
 * One entry into a lane, from its arrival until it ends. As a timer, it ends a wait that is late.
 */
abstract class Place extends Timer implements Membership.Entry {
  enum State {
    /** It holds no place and does not wait: it is new, has left, or came from inside. */
    OUTSIDE,
    WAITING,
    ADMITTED,
    TIMED_OUT,
    CANCELLED
  }

  final Admission admission;

  // Written under the admission's lock until the wait has ended.
  volatile State state = State.OUTSIDE;
  @Nullable Place older;
  @Nullable Place newer;

  /** The {@link Clock} time by which it must be admitted. */
  long deadline = NEVER;

  private final boolean timed;

  Place(Admission admission, boolean timed) {
    this.admission = admission;
    this.timed = timed;
  }

  /** Called under the admission's lock, before this joins the queue. It may still refuse. */
  void beforeWaiting() {
    if (timed) {
      deadline = Clock.after(admission.limits.maxWaitNanos());
    }
  }

  /** Called with no lock held, by whoever took this from the queue. This is runtime code. */
  abstract void waitEnded();

  final boolean isLate() {
    return deadline != NEVER && Clock.now() >= deadline;
  }

  @Override
  protected final void fire(long now) {
    if (admission.withdraw(this, State.TIMED_OUT)) {
      waitEnded();
    }
  }

  @Override
  public final boolean outlivesScheduler() {
    return false;
  }

  @Override
  public final void leave() {
    if (state == State.ADMITTED) {
      state = State.OUTSIDE;
      admission.leave();
    }
  }
}
