package io.gmp.internal.inspect.web;

import io.gmp.internal.inspect.Blocker;
import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.format.Dump;
import io.gmp.internal.sched.Labels;
import io.gmp.internal.sched.Lanes;
import java.util.IdentityHashMap;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the user typed to find goroutines. Letter case does not count. */
final class Search {
  /** The key by which a lane is found, as if it were a label. */
  static final String LANE = "lane";

  private static final Pattern ID = Pattern.compile("(g|goroutine +|#|)(\\d{1,18})");
  private static final long NO_ID = -1;

  private final String wanted;
  private final long goroutineId;
  private final long threadId;

  // Many goroutines share each of these.
  private final IdentityHashMap<GroupKey, Boolean> stacks = new IdentityHashMap<>();
  private final IdentityHashMap<Labels, Boolean> labelSets = new IdentityHashMap<>();
  private final IdentityHashMap<String, Boolean> lanes = new IdentityHashMap<>();

  Search(String text) {
    wanted = lower(text);
    Matcher id = ID.matcher(wanted);
    long number = id.matches() ? Long.parseLong(id.group(2)) : NO_ID;
    boolean ofThread = wanted.startsWith("#");
    goroutineId = ofThread ? NO_ID : number;
    threadId = ofThread && number != 0 ? number : NO_ID;
  }

  /** Returns whether the text is the goroutine's id or, after a {@code #}, its thread's. */
  boolean identifies(GoroutineSnapshot snapshot) {
    return snapshot.id() == goroutineId || snapshot.threadId() == threadId;
  }

  /** An id is not looked for in stacks, where it would match line numbers. */
  boolean matches(GoroutineSnapshot snapshot) {
    return identifies(snapshot)
        || lower(snapshot.name()).contains(wanted)
        || (!snapshot.labels().isEmpty()
            && labelSets.computeIfAbsent(snapshot.labels(), this::matchesLabels))
        || lanes.computeIfAbsent(snapshot.lane(), this::matchesLane)
        || (goroutineId == NO_ID
            && threadId == NO_ID
            && stacks.computeIfAbsent(snapshot.key(), key -> words(key).contains(wanted)));
  }

  private boolean matchesLabels(Labels labels) {
    return labels.asMap().entrySet().stream()
        .anyMatch(label -> matchesPair(label.getKey(), label.getValue()));
  }

  /** The default lane must be asked for in full, or a few letters would find every goroutine. */
  private boolean matchesLane(String name) {
    return name.equals(Lanes.DEFAULT_NAME)
        ? wanted.equals(LANE + "=" + name)
        : matchesPair(LANE, name);
  }

  /** A whole pair must match whole, so that {@code tenant=1} does not find tenant 12. */
  private boolean matchesPair(String key, String value) {
    // A search field drops line breaks.
    String pair = lower(key + "=" + value).replace("\r", "").replace("\n", "");
    if (wanted.endsWith(Rows.CUT)) {
      return pair.strip().startsWith(wanted.substring(0, wanted.length() - Rows.CUT.length()));
    }
    boolean whole = wanted.contains("=") && !wanted.endsWith("=");
    return whole ? pair.strip().equals(wanted) : pair.contains(wanted);
  }

  private static String words(GroupKey key) {
    StringBuilder words = new StringBuilder(Dump.status(key, 0));
    words.append('\n').append(key.creator());
    Blocker blocker = key.blocker();
    Blocker.Owner owner = blocker == null ? null : blocker.owner();
    if (owner != null) {
      words.append('\n').append(owner.name());
    }
    for (StackTraceElement frame : key.frames()) {
      words.append('\n').append(Dump.function(frame)).append(' ').append(Dump.location(frame));
    }
    return lower(words.toString());
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
