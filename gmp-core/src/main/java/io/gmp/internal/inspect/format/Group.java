package io.gmp.internal.inspect.format;

import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.LeakRecord;
import io.gmp.internal.sched.Labels;
import io.gmp.internal.sched.Lanes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The goroutines that look the same. */
public final class Group {
  private static final int MAX_EXAMPLES = 5;

  private final GroupKey key;
  private final List<GoroutineSnapshot> examples = new ArrayList<>();
  private final Map<Labels, Long> labels = new LinkedHashMap<>();
  private final Map<String, Long> lanes = new LinkedHashMap<>();
  private long count;
  private long stoppedAt = GoroutineSnapshot.MOVING;

  private Group(GroupKey key) {
    this.key = key;
  }

  /** Groups live goroutines and proven leaks, the largest group first. */
  public static List<Group> of(List<GoroutineSnapshot> live, LeakRecord leaks) {
    Map<GroupKey, Group> groups = new LinkedHashMap<>();
    for (List<GoroutineSnapshot> snapshots : List.of(live, leaks.listed())) {
      for (GoroutineSnapshot snapshot : snapshots) {
        groups.computeIfAbsent(snapshot.key(), Group::new).add(snapshot);
      }
    }
    leaks
        .unlisted()
        .forEach((like, more) -> groups.computeIfAbsent(like, Group::new).count += more);
    return groups.values().stream()
        .sorted(Comparator.comparingLong(Group::count).reversed())
        .toList();
  }

  private void add(GoroutineSnapshot snapshot) {
    count++;
    if (!snapshot.labels().isEmpty()) {
      labels.merge(snapshot.labels(), 1L, Long::sum);
    }
    if (!snapshot.lane().equals(Lanes.DEFAULT_NAME)) {
      lanes.merge(snapshot.lane(), 1L, Long::sum);
    }
    stoppedAt = Math.min(stoppedAt, snapshot.stoppedAt());
    if (examples.size() < MAX_EXAMPLES) {
      examples.add(snapshot);
    }
  }

  /** Returns what they have in common. */
  public GroupKey key() {
    return key;
  }

  /** Returns how many they are. */
  public long count() {
    return count;
  }

  /** Returns how many have each set of labels. The rest have none. */
  public Map<Labels, Long> labels() {
    return Collections.unmodifiableMap(labels);
  }

  /** Returns how many are in each lane, by its name. The rest are in the default one. */
  public Map<String, Long> lanes() {
    return Collections.unmodifiableMap(lanes);
  }

  /** Returns the first few. */
  public List<GoroutineSnapshot> examples() {
    return Collections.unmodifiableList(examples);
  }

  /** Returns the longest {@link GoroutineSnapshot#stoppedFor} among them. */
  public long stoppedFor(long now) {
    return Math.max(0, now - stoppedAt);
  }
}
