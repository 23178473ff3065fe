package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The lanes that wait for a P, least virtual time first. {@link LaneChooser}'s lock guards it. */
final class LaneHeap {
  /** The most running time that a busy lane can be owed, as when its cap holds it back. */
  private static final double MAX_LAG_NANOS = 10_000_000;

  private @Nullable LaneState[] lanes = new LaneState[0];

  /** Read without the lock. */
  private volatile int size;

  /**
   * The virtual time of the lane that was served last. A lane that starts to wait is moved up to
   * it, so that being idle earns no credit.
   */
  private double clock;

  int size() {
    return size;
  }

  void ensureCapacity(int count) {
    if (count > lanes.length) {
      lanes = Arrays.copyOf(lanes, 2 * count);
    }
  }

  @Nullable LaneState first() {
    return size == 0 ? null : at(0);
  }

  /** Denies {@code lane} credit for the time when it did not wait. */
  void catchUp(LaneState lane) {
    lane.virtualTime = Math.max(lane.virtualTime, clock);
  }

  /** As {@link #catchUp}, for a lane that was busy, and so keeps its place ahead of the others. */
  void limitLag(LaneState lane) {
    lane.virtualTime = Math.max(lane.virtualTime, clock - MAX_LAG_NANOS / lane.settings.weight());
  }

  /** Records that {@code lane} gets a turn. */
  void advanceTo(LaneState lane) {
    clock = Math.max(clock, lane.virtualTime);
  }

  void add(LaneState lane) {
    ensureCapacity(size + 1);
    limitLag(lane);
    int index = size;
    lanes[index] = lane;
    size = index + 1;
    siftUp(index, lane);
  }

  void remove(LaneState lane) {
    int index = lane.heapIndex;
    int last = size - 1;
    LaneState moved = at(last);
    lanes[last] = null;
    size = last;
    if (index != last) {
      siftUp(index, moved);
      siftDown(moved);
    }
  }

  private void siftUp(int start, LaneState lane) {
    int index = start;
    while (index > 0 && lane.virtualTime < at((index - 1) / 2).virtualTime) {
      place(index, at((index - 1) / 2));
      index = (index - 1) / 2;
    }
    place(index, lane);
  }

  /** Restores the order after a listed lane's virtual time has grown. */
  void siftDown(LaneState lane) {
    int index = lane.heapIndex;
    for (int child = 2 * index + 1; child < size; child = 2 * index + 1) {
      if (child + 1 < size && at(child + 1).virtualTime < at(child).virtualTime) {
        child++;
      }
      if (at(child).virtualTime >= lane.virtualTime) {
        break;
      }
      place(index, at(child));
      index = child;
    }
    place(index, lane);
  }

  private void place(int index, LaneState lane) {
    lanes[index] = lane;
    lane.heapIndex = index;
  }

  private LaneState at(int index) {
    return requireNonNull(lanes[index]);
  }
}
