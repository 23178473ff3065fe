package io.gmp.internal.lane;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Lanes;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import org.jspecify.annotations.Nullable;

/** The entry of a goroutine that is running, and moves to the lane for one call. */
public final class CallPlace extends Place {
  /** Not the goroutine itself, which a place must not keep from being proven leaked. */
  final long callerId = requireNonNull(G.current()).id();

  private final Gate decided = new Gate();

  private CallPlace(Admission admission) {
    super(admission, true);
  }

  /**
   * Moves the calling goroutine to the lane, once that has a place for it. Unless this throws,
   * {@link Lanes#moveCallerBack} must follow.
   *
   * @throws RejectedExecutionException if the lane refuses
   */
  public static void moveCaller(Admission admission) throws InterruptedException {
    if (Lanes.isCallerInside(admission.lane)) {
      Lanes.moveCaller(admission.lane, null);
      return;
    }
    CallPlace place = new CallPlace(admission);
    try {
      if (!place.enter()) {
        place.await();
      }
      Lanes.moveCaller(admission.lane, place);
    } catch (Throwable failure) {
      place.cancelled();
      place.leave();
      throw failure;
    }
  }

  private void await() throws InterruptedException {
    if (!decided.await(WaitReason.LANE, deadline)) {
      admission.withdraw(this, State.TIMED_OUT);
    }
    if (state != State.ADMITTED) {
      throw admission.timeout();
    }
  }

  @Override
  public boolean enter() {
    return admission.enter(this);
  }

  @Override
  void waitEnded() {
    decided.open();
  }

  /** The goroutine's own wait shows in dumps. */
  @Override
  public boolean isWaiting() {
    return false;
  }

  @Override
  public void cancelled() {
    admission.withdraw(this, State.CANCELLED);
  }

  @Override
  public @Nullable Throwable refusal() {
    return null;
  }
}
