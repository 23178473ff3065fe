package io.gmp.internal.lane;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Lanes;
import io.gmp.internal.sched.Membership;
import io.gmp.internal.sched.Spawner;
import org.jspecify.annotations.Nullable;

/** The entry of a new goroutine. While that waits it counts as live, but has no stack. */
public final class SpawnPlace extends Place {
  private final Engine engine;

  /** Dropped once it is queued, so that a place keeps no goroutine from being proven leaked. */
  private volatile @Nullable G g;

  private SpawnPlace(Engine engine, Admission admission, G g, boolean timed) {
    super(admission, timed);
    this.engine = engine;
    this.g = g;
  }

  /**
   * Makes the spawn of {@code g} an entry into the lane.
   *
   * @param timed whether it has somebody to tell if it waits too long
   */
  public static void prepare(Engine engine, Admission admission, G g, boolean timed) {
    g.joinLane(new Membership(admission.lane, new SpawnPlace(engine, admission, g, timed), null));
  }

  @Nullable G goroutine() {
    return g;
  }

  @Override
  public boolean enter() {
    G entering = requireNonNull(g);
    if (Lanes.isCallerInside(admission.lane) || admission.enter(this)) {
      g = null;
      return true;
    }
    // A cancel marks the goroutine and then looks for it in the queue. This does the reverse.
    if (entering.wasCancelled() || entering.isAbandoned()) {
      cancelled();
    }
    engine.timers().announce(deadline);
    return false;
  }

  @Override
  void beforeWaiting() {
    super.beforeWaiting();
    engine.timers().insert(this, deadline); // It fires under the lock, so not too soon.
    Spawner spawner = engine.spawner();
    state = State.WAITING; // So that a probe does not take the goroutine for queued.
    if (!spawner.tryCount(requireNonNull(g))) {
      state = State.OUTSIDE;
      stop();
      throw spawner.rejection();
    }
  }

  @Override
  void waitEnded() {
    stop();
    G waited = requireNonNull(g);
    g = null;
    engine.spawner().release(waited, state == State.ADMITTED);
  }

  /** True already while the spawn is counted, which comes before the place joins the queue. */
  @Override
  public boolean isWaiting() {
    return g != null;
  }

  @Override
  public void cancelled() {
    if (admission.withdraw(this, State.CANCELLED)) {
      waitEnded();
    }
  }

  @Override
  public @Nullable Throwable refusal() {
    if (state == State.TIMED_OUT) {
      return admission.timeout();
    }
    return state == State.CANCELLED
        ? new InterruptedException("cancelled while it waited for " + admission.lane.title())
        : null;
  }
}
