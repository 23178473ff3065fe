package io.gmp.internal.inspect.web;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.GoroutineSnapshot.Mark;
import io.gmp.internal.inspect.Inspector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Takes a second look at goroutines whose stacks a census did not read, so that every row has a
 * stack. It reads a few whole, and a random sample of a crowd.
 */
final class Unread {
  private static final int MAX_SAMPLE = 200;

  private final Map<GroupKey, List<GoroutineSnapshot>> samples = new HashMap<>();
  private final List<GoroutineSnapshot> goroutines = new ArrayList<>();

  /** Reads at most {@code limit} more stacks of each kind. */
  Unread(Inspector inspector, List<GoroutineSnapshot> found, int limit) {
    int size = Math.min(limit, MAX_SAMPLE);
    Map<GroupKey, List<GoroutineSnapshot>> kinds =
        found.stream().filter(Unread::isUnread).collect(groupingBy(GoroutineSnapshot::key));
    Map<GroupKey, Set<Long>> picked = new HashMap<>();
    kinds.forEach((key, members) -> picked.put(key, pick(members, size)));
    Set<Long> ids = new HashSet<>();
    picked.values().forEach(ids::addAll);
    Map<Long, GoroutineSnapshot> read =
        ids.isEmpty()
            ? Map.of()
            : inspector.lookUp(ids).stream()
                .collect(toMap(one -> one.id(), one -> one, (a, b) -> b));
    kinds.forEach(
        (key, members) -> {
          if (members.size() > size) {
            samples.put(
                key,
                Objects.requireNonNull(picked.get(key)).stream()
                    .map(read::get)
                    .filter(Objects::nonNull)
                    .toList());
          }
        });
    for (GoroutineSnapshot one : found) {
      boolean complete = isUnread(one) && !samples.containsKey(one.key());
      goroutines.add(complete ? read.getOrDefault(one.id(), one) : one);
    }
  }

  static boolean isUnread(GoroutineSnapshot snapshot) {
    return snapshot.key().marks().contains(Mark.FRAMES_NOT_READ);
  }

  private static Set<Long> pick(List<GoroutineSnapshot> members, int size) {
    Set<Long> ids = new HashSet<>();
    ThreadLocalRandom.current()
        .ints(0, members.size())
        .distinct()
        .limit(Math.min(size, members.size()))
        .forEach(index -> ids.add(members.get(index).id()));
    return ids;
  }

  /** Returns the goroutines that were found, now with the stacks of all but crowds. */
  List<GoroutineSnapshot> goroutines() {
    return goroutines;
  }

  /** Returns the sample of a crowd, with stacks, or nothing if {@code key} is not a crowd's. */
  List<GoroutineSnapshot> sampleOf(GroupKey key) {
    return samples.getOrDefault(key, List.of());
  }
}
