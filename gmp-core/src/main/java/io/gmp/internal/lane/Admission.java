package io.gmp.internal.lane;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.LaneState;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Admits entries into one lane. One lock guards the count of places and the queue. Whoever takes a
 * {@link Place} from the queue decides how its wait ends, and acts on that after unlocking. A freed
 * place passes straight to the oldest entry, so nobody overtakes one that waits.
 */
public final class Admission {
  /** In place of a limit. */
  public static final int UNLIMITED = Integer.MAX_VALUE;

  /**
   * A lane's limits, already checked.
   *
   * @param maxWaitNanos how long an entry that has somebody to tell may wait, or NEVER
   */
  public record Limits(int places, int maxWaiting, long maxWaitNanos) {}

  final LaneState lane;
  final Limits limits;
  private final SpinLock lock = new SpinLock();
  private final AtomicLong rejected = new AtomicLong();

  // Under the lock.
  private int taken;
  private @Nullable Place oldest;
  private @Nullable Place newest;

  /** Written under the lock, read without. */
  private volatile int waiting;

  /** Creates the admission of {@code lane}. */
  public Admission(LaneState lane, Limits limits) {
    this.lane = lane;
    this.limits = limits;
  }

  /** Returns the admission of a lane, or null for the default one. */
  public static @Nullable Admission of(LaneState lane) {
    return (Admission) lane.admission();
  }

  /** Returns how many entries wait for a place. */
  public int waiting() {
    return waiting;
  }

  /** Returns how many entries have been refused, at once or after waiting too long. */
  public long rejected() {
    return rejected.get();
  }

  /** Returns whether {@code place} may proceed at once; otherwise it has joined the queue. */
  boolean enter(Place place) {
    if (!lane.tryBeginEntry()) {
      throw reject("is closed");
    }
    if (limits.places == UNLIMITED) {
      place.state = Place.State.ADMITTED;
      return true;
    }
    try {
      return takeOrWait(place);
    } catch (RuntimeException | Error refused) {
      lane.endEntry();
      throw refused;
    }
  }

  private boolean takeOrWait(Place place) {
    lock.lock();
    try {
      if (taken < limits.places) {
        taken++;
        place.state = Place.State.ADMITTED;
        return true;
      }
      if (waiting < limits.maxWaiting) {
        place.beforeWaiting();
        append(place);
        return false;
      }
    } finally {
      lock.unlock();
    }
    throw reject(
        "is full: " + limits.places + " are in progress and " + limits.maxWaiting + " wait");
  }

  private RejectedExecutionException reject(String why) {
    rejected.incrementAndGet();
    return new RejectedExecutionException(lane.title() + " " + why);
  }

  RejectedExecutionException timeout() {
    return new RejectedExecutionException(
        lane.title() + " had no place within " + Duration.ofNanos(limits.maxWaitNanos));
  }

  /** Ends the wait of {@code place} in that state; returns false if somebody else has ended it. */
  boolean withdraw(Place place, Place.State outcome) {
    lock.lock();
    try {
      if (place.state != Place.State.WAITING) {
        return false;
      }
      unlink(place, outcome);
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** Ends an entry that was admitted. This is runtime code. */
  void leave() {
    if (limits.places != UNLIMITED) {
      freePlace();
    }
    lane.endEntry();
  }

  private void freePlace() {
    while (true) {
      Place next;
      boolean late;
      lock.lock();
      try {
        next = oldest;
        if (next == null) {
          taken--;
          return;
        }
        late = next.isLate(); // Its timer may be late too, and the limit on waiting is a promise.
        unlink(next, late ? Place.State.TIMED_OUT : Place.State.ADMITTED);
      } finally {
        lock.unlock();
      }
      next.waitEnded();
      if (!late) {
        return;
      }
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  private void append(Place place) {
    place.state = Place.State.WAITING;
    place.older = newest;
    if (newest == null) {
      oldest = place;
    } else {
      newest.newer = place;
    }
    newest = place;
    waiting++;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  private void unlink(Place place, Place.State outcome) {
    Place older = place.older;
    Place newer = place.newer;
    if (older == null) {
      oldest = newer;
    } else {
      older.newer = newer;
    }
    if (newer == null) {
      newest = older;
    } else {
      newer.older = older;
    }
    place.older = null;
    place.newer = null;
    waiting--;
    if (outcome == Place.State.TIMED_OUT) {
      rejected.incrementAndGet();
    }
    if (outcome != Place.State.ADMITTED) {
      lane.endEntry();
    }
    place.state = outcome;
  }

  /** Lists the ids of the goroutines that wait for a place in a call. */
  public void copyCallersTo(List<Long> target) {
    lock.lock();
    try {
      for (Place place = oldest; place != null; place = place.newer) {
        if (place instanceof CallPlace call) {
          target.add(call.callerId);
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /** Lists the goroutines that have not started because they wait for a place. */
  public void copyWaitingTo(List<G> target) {
    lock.lock();
    try {
      for (Place place = oldest; place != null; place = place.newer) {
        G g = place instanceof SpawnPlace spawn ? spawn.goroutine() : null;
        if (g != null) {
          target.add(g);
        }
      }
    } finally {
      lock.unlock();
    }
  }
}
