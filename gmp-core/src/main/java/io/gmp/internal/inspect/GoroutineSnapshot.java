package io.gmp.internal.inspect;

import io.gmp.internal.jdk.ThreadInsight;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Labels;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One goroutine as a census saw it. It holds nothing of the goroutine's alive.
 *
 * @param name its thread's, which is that of the spawn unless the goroutine has changed it
 * @param threadId the id of the thread that it runs on, or 0 before its start or in a simulation
 * @param lane the name of the lane that it is in, or that it waits for a place in
 * @param stoppedAt the rough {@code Clock} time when it parked or lost its P, or {@link #MOVING}
 * @param key shared by the goroutines of one census that look the same
 */
public record GoroutineSnapshot(
    long id,
    long parentId,
    String name,
    long threadId,
    Labels labels,
    String lane,
    long stoppedAt,
    GroupKey key) {
  /** In place of a time, for a goroutine that is queued or has a P. */
  public static final long MOVING = Long.MAX_VALUE;

  /** What is unusual about a goroutine, in the order of a dump. */
  public enum Mark {
    LEAKED,
    NOT_STARTED,
    OVERRUN,
    PINNED,
    LOCKED,
    /** It computes with no safe point, and so keeps its capped lane from running others. */
    HOLDS_UP_LANE,
    /** It is runnable behind such a goroutine. */
    LANE_HELD_UP,
    /** The census had read as many stacks as it was allowed. */
    FRAMES_NOT_READ
  }

  /**
   * What a grouped dump groups by.
   *
   * @param waitReason empty unless the goroutine waits
   * @param blocker what it waits for in the JDK, if it does and its frames were read
   * @param creator the class that the body was written in, or empty
   * @param frames the user's, innermost first
   */
  public record GroupKey(
      G.Phase phase,
      String waitReason,
      @Nullable Blocker blocker,
      Set<Mark> marks,
      String creator,
      List<StackTraceElement> frames) {
    /** Returns whether the goroutine is in a park that is not gmp's, nor a sleep or I/O. */
    public boolean isJdkPark() {
      return waitReason.equals(ThreadInsight.PARK);
    }
  }

  /** Returns the same goroutine in another group. */
  GoroutineSnapshot in(GroupKey group) {
    return new GoroutineSnapshot(id, parentId, name, threadId, labels, lane, stoppedAt, group);
  }

  /** Returns roughly for how many nanoseconds before {@code now} it has been stopped. */
  public long stoppedFor(long now) {
    return Math.max(0, now - stoppedAt);
  }
}
