package io.gmp.internal.sched;

import org.jspecify.annotations.Nullable;

/**
 * A goroutine's being in a lane. One that has moved to a lane for a call has a chain of them, and
 * is scheduled by the first. It refers to no goroutine, so a leak check may keep it.
 *
 * @param entry its place in the lane, if it came from outside
 * @param outer its membership before the call, unless that was of the default lane
 */
public record Membership(LaneState lane, @Nullable Entry entry, @Nullable Membership outer) {
  /** An entry into a lane from outside. The layer above implements admission with it. */
  public interface Entry {
    /**
     * Called by the spawner. Returns whether the goroutine may be queued now. If not, it has been
     * counted, and the entry will pass it to {@link Spawner#release}.
     *
     * @throws RejectedExecutionException if the lane or the scheduler refuses
     */
    boolean enter();

    /** Any thread. Returns whether the goroutine waits for admission. */
    boolean isWaiting();

    /** The goroutine has been cancelled. */
    void cancelled();

    /** Returns what the goroutine must fail with in place of running its body, if anything. */
    @Nullable Throwable refusal();

    /** Frees the place, if the entry has one. This is runtime code. */
    void leave();
  }

  /** Returns whether the goroutine is inside {@code other}, now or further out. */
  public boolean includes(LaneState other) {
    for (Membership each = this; each != null; each = each.outer) {
      if (each.lane.equals(other)) {
        return true;
      }
    }
    return false;
  }

  /** Returns a child's membership. It is inside the same lanes, each once, and holds no place. */
  Membership forChild() {
    Membership rest = null;
    for (Membership each = outer; each != null; each = each.outer) {
      if (!each.lane.equals(lane) && (rest == null || !rest.includes(each.lane))) {
        rest = new Membership(each.lane, null, rest);
      }
    }
    return rest == null ? lane.plain : new Membership(lane, null, rest);
  }

  /** Counts a new goroutine in every lane of the chain. */
  void beginAll() {
    for (Membership each = this; each != null; each = each.outer) {
      each.lane.countGoroutines(1);
    }
  }

  /** Ends this membership alone. */
  void end() {
    if (entry != null) {
      entry.leave(); // First, so that a closed lane with no goroutine has ended.
    }
    lane.countGoroutines(-1);
  }

  /** Ends the whole chain, when the goroutine has finished or can never run again. */
  public void endAll() {
    for (Membership each = this; each != null; each = each.outer) {
      each.end();
    }
  }
}
