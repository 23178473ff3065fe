package io.gmp.internal.inspect.web;

import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LeakRecord;
import io.gmp.internal.inspect.LockCycles;
import io.gmp.internal.inspect.format.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Goroutines by stack, leaks and lock cycles, in replies that do not grow with their number.
 *
 * <p>It answers one request at a time. A search or a look for cycles holds every stack, so a leak
 * check beside it would prove nothing.
 */
record GoroutinesView(Inspector inspector) {
  private static final int GROUPS = 100;
  private static final int MAX_GROUPS = 1_000;
  private static final int STACKS_OF_A_KIND = 100_000;
  private static final int MAX_CYCLES = 20;
  private static final int MAX_MEMBERS = 20;

  synchronized Reply search(Query query) throws Refusal {
    int limit = limit(query);
    int stacks = query.number("stacks", STACKS_OF_A_KIND, 1, Inspector.ALL_FRAMES);
    List<GoroutineSnapshot> live = inspector.census(stacks);
    LeakRecord leaks = inspector.leaks();
    if (query.text("q").isEmpty()) {
      Unread all = new Unread(inspector, live, stacks);
      return reply(
          Group.of(all.goroutines(), leaks), limit, countUnread(all.goroutines()), all::sampleOf);
    }
    Search search = new Search(query.text("q"));
    List<GoroutineSnapshot> found =
        Stream.concat(live.stream(), leaks.listed().stream()).filter(search::matches).toList();
    Unread named =
        new Unread(inspector, found.stream().filter(search::identifies).toList(), stacks);
    Unread others =
        new Unread(
            inspector, found.stream().filter(one -> !search.identifies(one)).toList(), stacks);
    List<Group> groups = new ArrayList<>(Group.of(named.goroutines(), LeakRecord.EMPTY));
    groups.addAll(Group.of(others.goroutines(), LeakRecord.EMPTY));
    // The search may have missed any of the unread.
    return reply(groups, limit, countUnread(live), others::sampleOf);
  }

  private static long countUnread(List<GoroutineSnapshot> goroutines) {
    return goroutines.stream().filter(Unread::isUnread).count();
  }

  synchronized Reply leaks(Query query) throws Refusal {
    int limit = limit(query);
    if (!inspector.proveLeaks(query.number("jdk", 0, 0, 1) == 1).collected()) {
      throw new Refusal(
          Reply.UNAVAILABLE, "the GC did not run when asked. Is -XX:+DisableExplicitGC set?");
    }
    return reply(Group.of(List.of(), inspector.leaks()), limit, 0, key -> List.of());
  }

  /** It takes no place, so that the page finds a deadlock beside four profiles. */
  synchronized Reply cycles() {
    List<List<LockCycles.Member>> cycles = inspector.lockCycles();
    return Reply.json(
        Map.of(
            "cycles", cycles.size(),
            "first", cycles.stream().limit(MAX_CYCLES).map(GoroutinesView::describe).toList()));
  }

  private static Map<String, Object> describe(List<LockCycles.Member> cycle) {
    return Map.of(
        "size", cycle.size(), "members", cycle.stream().limit(MAX_MEMBERS).map(Rows::of).toList());
  }

  private static int limit(Query query) throws Refusal {
    return query.number("groups", GROUPS, 1, MAX_GROUPS);
  }

  private static Reply reply(
      List<Group> groups,
      int limit,
      long unread,
      Function<GroupKey, List<GoroutineSnapshot>> samples) {
    List<Map<String, Object>> rows =
        groups.stream().limit(limit).map(g -> Rows.of(g, samples.apply(g.key()))).toList();
    return Reply.json(
        Map.of(
            "goroutines",
            groups.stream().mapToLong(Group::count).sum(),
            "unread",
            unread,
            "groups",
            groups.size(),
            "largest",
            rows));
  }
}
