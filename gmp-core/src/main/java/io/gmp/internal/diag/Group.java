package io.gmp.internal.diag;

import io.gmp.internal.observation.LeakRecord;
import io.gmp.internal.observation.Sighting;
import io.gmp.internal.observation.Sighting.Likeness;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The goroutines that look the same. */
public final class Group {
  private static final int MAX_EXAMPLES = 5;

  private final Likeness likeness;
  private final List<Sighting> examples = new ArrayList<>();
  private long count;
  private long stoppedAt = Sighting.MOVING;

  private Group(Likeness likeness) {
    this.likeness = likeness;
  }

  /** Groups live goroutines and proven leaks, the largest group first. */
  public static List<Group> of(List<Sighting> live, LeakRecord leaks) {
    Map<Likeness, Group> groups = new LinkedHashMap<>();
    for (List<Sighting> sightings : List.of(live, leaks.listed())) {
      for (Sighting sighting : sightings) {
        groups.computeIfAbsent(sighting.likeness(), Group::new).add(sighting);
      }
    }
    leaks
        .unlisted()
        .forEach((like, more) -> groups.computeIfAbsent(like, Group::new).count += more);
    return groups.values().stream()
        .sorted(Comparator.comparingLong(Group::count).reversed())
        .toList();
  }

  private void add(Sighting sighting) {
    count++;
    stoppedAt = Math.min(stoppedAt, sighting.stoppedAt());
    if (examples.size() < MAX_EXAMPLES) {
      examples.add(sighting);
    }
  }

  /** Returns what they have in common. */
  public Likeness likeness() {
    return likeness;
  }

  /** Returns how many they are. */
  public long count() {
    return count;
  }

  /** Returns the first few. */
  public List<Sighting> examples() {
    return Collections.unmodifiableList(examples);
  }

  /** Returns the longest {@link Sighting#stoppedFor} among them. */
  public long stoppedFor(long now) {
    return Math.max(0, now - stoppedAt);
  }
}
