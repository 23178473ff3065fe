package io.gmp.internal.inspect;

import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.GoroutineSnapshot.Mark;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What is left of an engine's proven leaks. Immutable, and bounded: past the limits goroutines are
 * only counted by their stack, and then stacks only by their wait reason.
 *
 * @param listed the earliest leaks, and the first of each group
 * @param unlisted how many more each group has; it has a key for every group
 */
public record LeakRecord(List<GoroutineSnapshot> listed, Map<GroupKey, Long> unlisted, long total) {
  /** How many goroutines are listed, apart from the first of each later group. */
  static final int MAX_LISTED = 100_000;

  /** How many different stacks are kept. */
  static final int MAX_GROUPS = 1_000;

  /** The record of an engine with no proven leak. */
  public static final LeakRecord EMPTY = new LeakRecord(List.of(), Map.of(), 0);

  /** Returns this record with {@code leaks} added. */
  public LeakRecord plus(List<GoroutineSnapshot> leaks) {
    List<GoroutineSnapshot> list = new ArrayList<>(listed);
    Map<GroupKey, Long> counts = new HashMap<>(unlisted);
    Map<GroupKey, GroupKey> groups = new HashMap<>(); // So that each stack is kept once.
    unlisted.keySet().forEach(group -> groups.put(group, group));
    for (GoroutineSnapshot leak : leaks) {
      GroupKey like = leak.key();
      if (groups.size() >= MAX_GROUPS && !groups.containsKey(like)) {
        like = frameless(like);
      }
      GroupKey known = groups.putIfAbsent(like, like);
      GroupKey group = known == null ? like : known;
      boolean room = known == null || list.size() < MAX_LISTED;
      counts.merge(group, room ? 0L : 1L, Long::sum);
      if (room) {
        list.add(leak.in(group));
      }
    }
    return new LeakRecord(
        Collections.unmodifiableList(list), Map.copyOf(counts), total + leaks.size());
  }

  /** Returns whether a goroutine has been proven to leak in a wait of the JDK's. */
  boolean hasJdkWaits() {
    return unlisted.keySet().stream().anyMatch(GroupKey::isJdkPark);
  }

  private static GroupKey frameless(GroupKey like) {
    Set<Mark> marks = Set.of(Mark.LEAKED, Mark.FRAMES_NOT_READ);
    return new GroupKey(like.phase(), like.waitReason(), null, marks, "", List.of());
  }
}
