package io.gmp.internal.inspect.web;

import static java.util.Map.entry;

import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.GoroutineSnapshot.Mark;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LeakRecord;
import io.gmp.internal.inspect.format.Dump;
import io.gmp.internal.inspect.format.Group;
import io.gmp.internal.sched.Clock;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Goroutines grouped by stack, in a reply whose size does not grow with their number. */
record GoroutinesView(Inspector inspector) {
  private static final int GROUPS = 100;
  private static final int MAX_GROUPS = 1_000;
  private static final int STACKS_OF_A_KIND = 10_000;
  private static final int MAX_FRAMES = 100;
  private static final int MAX_NAME = 200;

  Reply search(Query query) throws Refusal {
    int limit = limit(query);
    String wanted = lower(query.text("q"));
    List<GoroutineSnapshot> live =
        inspector.census(query.number("stacks", STACKS_OF_A_KIND, 1, Inspector.ALL_FRAMES));
    LeakRecord leaks = inspector.leaks();
    // Counted before the search, which may miss any of them.
    long unread = live.stream().filter(one -> has(one.key(), Mark.FRAMES_NOT_READ)).count();
    if (wanted.isEmpty()) {
      return reply(Group.of(live, leaks), limit, unread);
    }
    List<GoroutineSnapshot> found =
        Stream.concat(live.stream(), leaks.listed().stream()).filter(matcher(wanted)).toList();
    return reply(Group.of(found, LeakRecord.EMPTY), limit, unread);
  }

  Reply leaks(Query query) throws Refusal {
    int limit = limit(query);
    if (!inspector.proveLeaks().collected()) {
      throw new Refusal(
          Reply.UNAVAILABLE, "the GC did not run when asked. Is -XX:+DisableExplicitGC set?");
    }
    return reply(Group.of(List.of(), inspector.leaks()), limit, 0);
  }

  private static int limit(Query query) throws Refusal {
    return query.number("groups", GROUPS, 1, MAX_GROUPS);
  }

  /** Matches an id whole, with or without a G before it, and any part of a name or a stack. */
  private static Predicate<GoroutineSnapshot> matcher(String wanted) {
    long id = wanted.matches("g?\\d{1,18}") ? Long.parseLong(wanted.replace("g", "")) : -1;
    IdentityHashMap<GroupKey, Boolean> stacks = new IdentityHashMap<>();
    return snapshot ->
        snapshot.id() == id
            || lower(snapshot.name()).contains(wanted)
            || stacks.computeIfAbsent(snapshot.key(), key -> lower(words(key)).contains(wanted));
  }

  private static String words(GroupKey key) {
    StringBuilder words = new StringBuilder(Dump.status(key, 0));
    words.append('\n').append(key.creator());
    key.frames().forEach(frame -> words.append('\n').append(describe(frame)));
    return words.toString();
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  private static Reply reply(List<Group> groups, int limit, long unread) {
    long now = Clock.now();
    return Reply.json(
        Map.of(
            "goroutines", groups.stream().mapToLong(Group::count).sum(),
            "unread", unread,
            "groups", groups.size(),
            "largest", groups.stream().limit(limit).map(group -> describe(group, now)).toList()));
  }

  private static boolean has(GroupKey key, Mark mark) {
    return key.marks().contains(mark);
  }

  private static Map<String, Object> describe(Group group, long now) {
    GroupKey key = group.key();
    List<StackTraceElement> frames = key.frames();
    return Map.ofEntries(
        entry("count", group.count()),
        entry("state", has(key, Mark.LEAKED) ? "leaked" : lower(key.phase().name())),
        entry("status", Dump.status(key, group.stoppedFor(now))),
        entry("creator", key.creator()),
        entry("examples", group.examples().stream().map(GoroutinesView::describe).toList()),
        entry("depth", frames.size()),
        entry("frames", frames.stream().limit(MAX_FRAMES).map(GoroutinesView::describe).toList()));
  }

  private static Map<String, Object> describe(GoroutineSnapshot snapshot) {
    String name = snapshot.name();
    String shown = name.length() > MAX_NAME ? name.substring(0, MAX_NAME) + "..." : name;
    return Map.of("id", snapshot.id(), "name", shown);
  }

  private static List<String> describe(StackTraceElement frame) {
    return List.of(Dump.function(frame), Dump.location(frame));
  }
}
