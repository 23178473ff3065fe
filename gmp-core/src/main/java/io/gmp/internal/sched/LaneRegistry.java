package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An engine's lanes by name, without the default one. Nobody announces that a closed lane has
 * ended, so each addition looks at a few of the closed ones, and forgets those that have.
 *
 * <p>A forgotten lane still works. A callback that was set up in it runs there when it comes due.
 */
final class LaneRegistry {
  /** More than one, so that closed lanes are forgotten faster than they can be added. */
  private static final int LOOKS_PER_ADDITION = 2;

  private final SpinLock lock = new SpinLock();

  // Under the lock.
  private final Map<String, LaneState> byName = new LinkedHashMap<>();

  // The closed lanes, linked through themselves so that closing needs no memory.
  private @Nullable LaneState firstClosed;
  private @Nullable LaneState lastClosed;
  private int closed;

  /** Adds {@code lane}, and returns how many there are. See {@link Lanes#add} for the errors. */
  int add(LaneState lane) {
    String name = lane.settings.name();
    boolean inUse;
    lock.lock();
    try {
      LaneState namesake = byName.get(name);
      inUse = name.equals(Lanes.DEFAULT_NAME) || (namesake != null && !namesake.hasEnded());
      if (!inUse) {
        byName.remove(name);
        forgetEnded();
        if (byName.size() < Lanes.MAX_LANES) {
          put(name, lane);
          return byName.size();
        }
      }
    } finally {
      lock.unlock();
    }
    throw inUse
        ? new IllegalArgumentException("the name of " + lane.title() + " is in use")
        : new IllegalStateException(
            lane.title() + " is one too many: a scheduler can have " + Lanes.MAX_LANES);
  }

  private void put(String name, LaneState lane) {
    try {
      byName.put(name, lane);
    } catch (OutOfMemoryError e) {
      byName.remove(name); // The map adds first, and grows afterwards.
      throw e;
    }
  }

  /** At the limit, goes on until there is room or it has seen them all. */
  private void forgetEnded() {
    int unseen = closed;
    for (int looks = 0;
        unseen > 0 && (looks < LOOKS_PER_ADDITION || byName.size() == Lanes.MAX_LANES);
        looks++, unseen--) {
      LaneState lane = pollClosed();
      if (lane.hasEnded()) {
        byName.remove(lane.settings.name(), lane);
      } else {
        appendClosed(lane);
      }
    }
  }

  /** Closes {@code lane}, unless it is closed. */
  void close(LaneState lane) {
    lock.lock();
    try {
      if (!lane.closed) {
        lane.closed = true;
        appendClosed(lane);
      }
    } finally {
      lock.unlock();
    }
  }

  private void appendClosed(LaneState lane) {
    if (lastClosed == null) {
      firstClosed = lane;
    } else {
      lastClosed.nextClosed = lane;
    }
    lastClosed = lane;
    closed++;
  }

  private LaneState pollClosed() {
    LaneState lane = requireNonNull(firstClosed);
    firstClosed = lane.nextClosed;
    lane.nextClosed = null;
    if (--closed == 0) {
      lastClosed = null;
    }
    return lane;
  }

  /** Returns the lanes that have not ended, oldest first. */
  List<LaneState> live() {
    List<LaneState> all;
    lock.lock();
    try {
      all = new ArrayList<>(byName.values());
    } finally {
      lock.unlock();
    }
    List<LaneState> live = new ArrayList<>(all.size());
    for (LaneState lane : all) {
      if (!lane.hasEnded()) {
        live.add(lane);
      }
    }
    return live;
  }
}
