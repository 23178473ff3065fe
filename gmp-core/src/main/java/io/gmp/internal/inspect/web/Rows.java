package io.gmp.internal.inspect.web;

import static java.util.Map.entry;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.gmp.internal.inspect.Blocker;
import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.GoroutineSnapshot.Mark;
import io.gmp.internal.inspect.LeakRecord;
import io.gmp.internal.inspect.LockCycles;
import io.gmp.internal.inspect.format.Dump;
import io.gmp.internal.inspect.format.Group;
import io.gmp.internal.sched.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;

/** Describes goroutines for the page, each row in a bounded size. */
final class Rows {
  /** Ends a text that has been cut. */
  static final String CUT = "...";

  private static final int MAX_FRAMES = 100;
  private static final int MAX_TEXT = 200;
  private static final int MAX_LABELS = 12;

  private Rows() {}

  /** Describes a group. If its stacks were not read, {@code sample} has some that were. */
  static Map<String, Object> of(Group group, List<GoroutineSnapshot> sample) {
    GroupKey key = group.key();
    boolean leaked = key.marks().contains(Mark.LEAKED);
    long stopped = group.stoppedFor(Clock.now());
    Map<String, Object> row = new LinkedHashMap<>();
    row.put("count", group.count());
    row.put("state", leaked ? "leaked" : key.phase().name().toLowerCase(Locale.ROOT));
    row.put("status", Dump.status(key, stopped));
    row.put("reason", Dump.status(key, 0));
    row.put("stoppedMillis", NANOSECONDS.toMillis(stopped));
    row.put("creator", key.creator());
    row.put("examples", group.examples().stream().map(Rows::identity).toList());
    row.putAll(stack(key));
    row.putAll(labels(group));
    row.putAll(lanes(group));
    Blocker blocker = key.blocker();
    Blocker.Owner owner = blocker == null ? null : blocker.owner();
    if (blocker != null && owner != null) {
      row.put("lock", blocker.type());
      row.put("owner", identity(owner));
    }
    if (!sample.isEmpty()) {
      Group commonest = Group.of(sample, LeakRecord.EMPTY).getFirst();
      Map<String, Object> likely = new HashMap<>(stack(commonest.key()));
      likely.putAll(Map.of("read", sample.size(), "alike", commonest.count()));
      row.put("sample", likely);
    }
    return row;
  }

  static Map<String, Object> of(LockCycles.Member member) {
    Map<String, Object> row = new HashMap<>(identity(member.thread()));
    row.put("lock", member.type());
    GoroutineSnapshot goroutine = member.goroutine();
    if (goroutine != null) {
      row.putAll(stack(goroutine.key()));
    }
    return row;
  }

  private static Map<String, Object> stack(GroupKey key) {
    List<List<String>> frames =
        key.frames().stream()
            .limit(MAX_FRAMES)
            .map(frame -> List.of(Dump.function(frame), Dump.location(frame)))
            .toList();
    return Map.of("depth", key.frames().size(), "frames", frames);
  }

  /** Counts the goroutines that have each key and value, and keeps the commonest. */
  private static Map<String, Object> labels(Group group) {
    Map<Map.Entry<String, String>, Long> counts = new LinkedHashMap<>();
    group
        .labels()
        .forEach(
            (labels, count) ->
                labels.asMap().forEach((k, v) -> counts.merge(entry(k, v), count, Long::sum)));
    List<Map<String, Object>> commonest = commonest(counts, Rows::label);
    return Map.of("labels", commonest, "moreLabels", counts.size() - commonest.size());
  }

  /** A lane is shown and searched as a label is. The default one is left out. */
  private static Map<String, Object> lanes(Group group) {
    List<Map<String, Object>> commonest =
        commonest(group.lanes(), (name, count) -> label(entry(Search.LANE, name), count));
    return Map.of("lanes", commonest, "moreLanes", group.lanes().size() - commonest.size());
  }

  private static <K> List<Map<String, Object>> commonest(
      Map<K, Long> counts, BiFunction<K, Long, Map<String, Object>> describe) {
    return counts.entrySet().stream()
        .sorted(Map.Entry.<K, Long>comparingByValue().reversed())
        .limit(MAX_LABELS)
        .map(counted -> describe.apply(counted.getKey(), counted.getValue()))
        .toList();
  }

  private static Map<String, Object> label(Map.Entry<String, String> pair, long count) {
    return Map.of("key", cut(pair.getKey()), "value", cut(pair.getValue()), "count", count);
  }

  private static Map<String, Object> identity(GoroutineSnapshot snapshot) {
    return Map.of("id", snapshot.id(), "name", cut(snapshot.name()), "thread", snapshot.threadId());
  }

  private static Map<String, Object> identity(Blocker.Owner owner) {
    return Map.of(
        "id", owner.goroutineId(),
        "name", cut(owner.name()),
        "thread", owner.threadId(),
        "ended", owner.ended());
  }

  /** Shortens a long text, between two characters. */
  static String cut(String text) {
    if (text.length() <= MAX_TEXT) {
      return text;
    }
    boolean inPair = Character.isLowSurrogate(text.charAt(MAX_TEXT));
    return text.substring(0, inPair ? MAX_TEXT - 1 : MAX_TEXT) + CUT;
  }
}
