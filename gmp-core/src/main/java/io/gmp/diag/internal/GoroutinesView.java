package io.gmp.diag.internal;

import static java.util.Map.entry;

import io.gmp.internal.diag.Dump;
import io.gmp.internal.diag.Group;
import io.gmp.internal.observation.LeakRecord;
import io.gmp.internal.observation.Sighting;
import io.gmp.internal.observation.Sighting.Likeness;
import io.gmp.internal.observation.Sighting.Mark;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Inspector;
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
    List<Sighting> live =
        inspector.census(query.number("stacks", STACKS_OF_A_KIND, 1, Inspector.ALL_FRAMES));
    LeakRecord leaks = inspector.leaks();
    // Counted before the search, which may miss any of them.
    long unread = live.stream().filter(one -> has(one.likeness(), Mark.FRAMES_NOT_READ)).count();
    if (wanted.isEmpty()) {
      return reply(Group.of(live, leaks), limit, unread);
    }
    List<Sighting> found =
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
  private static Predicate<Sighting> matcher(String wanted) {
    long id = wanted.matches("g?\\d{1,18}") ? Long.parseLong(wanted.replace("g", "")) : -1;
    IdentityHashMap<Likeness, Boolean> stacks = new IdentityHashMap<>();
    return sighting ->
        sighting.id() == id
            || lower(sighting.name()).contains(wanted)
            || stacks.computeIfAbsent(
                sighting.likeness(), likeness -> lower(words(likeness)).contains(wanted));
  }

  private static String words(Likeness likeness) {
    StringBuilder words = new StringBuilder(Dump.status(likeness, 0));
    words.append('\n').append(likeness.creator());
    likeness.frames().forEach(frame -> words.append('\n').append(describe(frame)));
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

  private static boolean has(Likeness likeness, Mark mark) {
    return likeness.marks().contains(mark);
  }

  private static Map<String, Object> describe(Group group, long now) {
    Likeness likeness = group.likeness();
    List<StackTraceElement> frames = likeness.frames();
    return Map.ofEntries(
        entry("count", group.count()),
        entry("state", has(likeness, Mark.LEAKED) ? "leaked" : lower(likeness.phase().name())),
        entry("status", Dump.status(likeness, group.stoppedFor(now))),
        entry("creator", likeness.creator()),
        entry("examples", group.examples().stream().map(GoroutinesView::describe).toList()),
        entry("depth", frames.size()),
        entry("frames", frames.stream().limit(MAX_FRAMES).map(GoroutinesView::describe).toList()));
  }

  private static Map<String, Object> describe(Sighting sighting) {
    String name = sighting.name();
    String shown = name.length() > MAX_NAME ? name.substring(0, MAX_NAME) + "..." : name;
    return Map.of("id", sighting.id(), "name", shown);
  }

  private static List<String> describe(StackTraceElement frame) {
    return List.of(Dump.function(frame), Dump.location(frame));
  }
}
