package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import java.util.Arrays;

/** An engine's Ps; Go's allp. One thread at a time changes their number, and any may read. */
public final class Procs {
  // Both are indexed by id, and are replaced, never changed.
  private volatile P[] inUse = new P[0];
  private volatile P[] all = new P[0];

  /** The Ps in the idle list, whose queues are empty. Written under the lock of {@link Idle}. */
  final ProcMask idle = new ProcMask();

  /** The Ps that may have timers. A bit is written under the lock of that P's heap. */
  final ProcMask timed = new ProcMask();

  Procs() {}

  /** Returns the Ps in use. */
  public P[] inUse() {
    return inUse;
  }

  /** Returns every P ever made. A retired one keeps its counts, and is reused before a new one. */
  public P[] all() {
    return all;
  }

  /** Returns how many Ps are in use. */
  public int count() {
    return inUse.length;
  }

  P[] growTo(int count, Engine engine) {
    P[] more = Arrays.copyOf(all, Math.max(count, all.length));
    for (int id = all.length; id < count; id++) {
      more[id] = new P(id, engine);
    }
    all = more;
    inUse = Arrays.copyOf(more, count);
    return more;
  }

  /** Keeps only {@code first} in use. The others must have been drained. */
  public void shrinkTo(P[] first) {
    inUse = first;
  }

  /** A P leaves the idle mask before its owner queues anything, so the mask hides no work. */
  boolean hasQueuedWork() {
    P[] ps = inUse;
    for (int id = 0; id < ps.length; id++) {
      if (!idle.contains(id) && !ps[id].queue.isEmpty() && ps[id].mayBeStolenFrom()) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether a P's own queue holds foreground work that another P may take. */
  public boolean hasForegroundWork() {
    for (P p : inUse) {
      if (!p.queue.isEmpty() && p.lane.hasRoom() && !p.lane.settings.background()) {
        return true;
      }
    }
    return false;
  }

  /** Returns about how many of a lane's goroutines wait for a P. */
  public int runnableIn(LaneState lane) {
    int count = lane.queue.size();
    for (P p : inUse) {
      if (p.lane == lane) {
        count += p.queue.size() + (p.queue.hasNext() ? 1 : 0);
      }
    }
    return count;
  }

  /** Returns when the next timer of any P is due. */
  public long earliestTimer() {
    long earliest = NEVER;
    P[] ps = inUse;
    for (int id = 0; id < ps.length; id++) {
      if (timed.contains(id)) {
        earliest = Math.min(earliest, ps[id].timers.earliest());
      }
    }
    return earliest;
  }
}
