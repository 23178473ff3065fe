package io.gmp.internal.inspect.format;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.gmp.internal.inspect.Blocker;
import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.GoroutineSnapshot.Mark;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LeakRecord;
import io.gmp.internal.inspect.LockCycles;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Lanes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Goroutines in the layout of Go's dumps. Each is a paragraph, whatever its name holds. */
public final class Dump {
  /** A deep stack keeps this many frames at each end. */
  private static final int FRAMES_AT_EACH_END = 50;

  /** A shorter wait is not worth a mention. */
  private static final long MIN_SECONDS = 5;

  /** A group shows this many of its commonest lanes, and of its sets of labels. */
  private static final int COMMONEST = 5;

  private Dump() {}

  /**
   * Returns a paragraph for each lock cycle, the caller, the others by id, and the proven leaks.
   */
  public static Stream<String> paragraphs(Inspector inspector) {
    return Stream.concat(cycles(inspector), goroutines(inspector));
  }

  private static Stream<String> cycles(Inspector inspector) {
    return inspector.lockCycles().stream().map(Dump::paragraph);
  }

  private static Stream<String> goroutines(Inspector inspector) {
    List<GoroutineSnapshot> all = new ArrayList<>(inspector.census(Inspector.ALL_FRAMES));
    G caller = G.current();
    Engine engine = Engine.current();
    if (caller != null && engine != null && Inspector.of(engine).equals(inspector)) {
      all.sort((a, b) -> Boolean.compare(a.id() != caller.id(), b.id() != caller.id()));
    }
    LeakRecord leaks = inspector.leaks();
    all.addAll(leaks.listed());
    long now = Clock.now();
    long unlisted = leaks.total() - leaks.listed().size();
    return Stream.concat(
        all.stream().map(snapshot -> paragraph(snapshot, now)),
        unlisted == 0
            ? Stream.empty()
            : Stream.of("..." + unlisted + " more leaked goroutines, in the grouped dump...\n"));
  }

  /** Returns {@link #paragraphs} with blank lines between them. */
  public static String of(Inspector inspector) {
    return paragraphs(inspector).collect(Collectors.joining("\n"));
  }

  /** Returns the live goroutines and proven leaks, grouped; see {@link Inspector#census}. */
  public static List<Group> groups(Inspector inspector, int readsPerKind) {
    return Group.of(inspector.census(readsPerKind), inspector.leaks());
  }

  /** Returns a paragraph for each lock cycle, and then for each group. */
  public static String grouped(Inspector inspector) {
    String cycles = cycles(inspector).map(cycle -> cycle + "\n").collect(Collectors.joining());
    return cycles + grouped(groups(inspector, Inspector.ALL_FRAMES));
  }

  /** Returns a lock cycle's paragraph, with a line for each member. */
  public static String paragraph(List<LockCycles.Member> cycle) {
    StringBuilder out = new StringBuilder("deadlock: a cycle of " + cycle.size() + " locks\n");
    for (int i = 0; i < cycle.size(); i++) {
      LockCycles.Member member = cycle.get(i);
      out.append('\t').append(owner(member.thread())).append(" waits for ");
      out.append(oneLine(member.type())).append(", held by ");
      out.append(owner(cycle.get((i + 1) % cycle.size()).thread())).append('\n');
    }
    return out.toString();
  }

  /** Returns who holds a lock, as {@code goroutine 7 "name"} or {@code thread #1 "main"}. */
  public static String owner(Blocker.Owner owner) {
    long id = owner.goroutineId();
    return (id == 0 ? "thread #" + owner.threadId() : "goroutine " + id)
        + quotedName(owner.name())
        + (owner.ended() ? ", which has ended" : "");
  }

  /** Returns a paragraph for each group. */
  public static String grouped(List<Group> groups) {
    long now = Clock.now();
    return groups.stream().map(group -> paragraph(group, now)).collect(Collectors.joining("\n"));
  }

  /** Returns one goroutine's paragraph. */
  public static String paragraph(GoroutineSnapshot snapshot, long now) {
    GroupKey key = snapshot.key();
    StringBuilder out = new StringBuilder("goroutine ").append(identity(snapshot));
    out.append(" [").append(status(key, snapshot.stoppedFor(now))).append("]:\n");
    appendFrames(out, key.frames());
    appendCreator(out, key.creator(), snapshot.parentId());
    appendOwner(out, key.blocker());
    if (!snapshot.lane().equals(Lanes.DEFAULT_NAME)) {
      out.append(inLane(snapshot.lane())).append('\n');
    }
    if (!snapshot.labels().isEmpty()) {
      out.append("labels ").append(snapshot.labels()).append('\n');
    }
    if (snapshot.threadId() != 0) {
      out.append("on thread #").append(snapshot.threadId()).append('\n');
    }
    return out.toString();
  }

  private static String paragraph(Group group, long now) {
    if (group.count() == 1) {
      return paragraph(group.examples().getFirst(), now);
    }
    GroupKey key = group.key();
    StringBuilder out = new StringBuilder().append(group.count()).append(" goroutines [");
    out.append(status(key, group.stoppedFor(now))).append("]: ");
    out.append(group.examples().stream().map(Dump::identity).collect(Collectors.joining(", ")));
    out.append(group.count() > group.examples().size() ? ", ...\n" : "\n");
    appendFrames(out, key.frames());
    appendCreator(out, key.creator(), 0);
    appendOwner(out, key.blocker());
    appendCommonest(out, group.lanes(), Dump::inLane, "lanes");
    appendCommonest(out, group.labels(), labels -> "with labels " + labels, "sets of labels");
    return out.toString();
  }

  private static void appendOwner(StringBuilder out, @Nullable Blocker blocker) {
    Blocker.Owner owner = blocker == null ? null : blocker.owner();
    if (blocker != null && owner != null) {
      out.append("waits for ").append(oneLine(blocker.type()));
      out.append(", held by ").append(owner(owner)).append('\n');
    }
  }

  private static String inLane(String name) {
    return "in lane " + Log.quote(name);
  }

  private static <K> void appendCommonest(
      StringBuilder out, Map<K, Long> counts, Function<K, String> words, String plural) {
    counts.entrySet().stream()
        .sorted(Map.Entry.<K, Long>comparingByValue().reversed())
        .limit(COMMONEST)
        .forEach(each -> out.append(each.getValue() + " " + words.apply(each.getKey()) + "\n"));
    if (counts.size() > COMMONEST) {
      out.append("..." + (counts.size() - COMMONEST) + " more " + plural + "...\n");
    }
  }

  private static String identity(GoroutineSnapshot snapshot) {
    return snapshot.id() + quotedName(snapshot.name());
  }

  private static String quotedName(String name) {
    return name.isEmpty() ? "" : " " + Log.quote(name);
  }

  /** Returns a wait's reason and, if there is one, the class of what is waited for. */
  static String waitingFor(String reason, String type) {
    return type.isEmpty() ? reason : reason + " (" + oneLine(type) + ")";
  }

  /** Returns what stands between the brackets. */
  public static String status(GroupKey key, long stoppedNanos) {
    String state =
        key.waitReason().isEmpty() ? key.phase().name().toLowerCase(Locale.ROOT) : key.waitReason();
    Blocker blocker = key.blocker();
    StringBuilder out = new StringBuilder(waitingFor(state, blocker == null ? "" : blocker.type()));
    if (key.marks().contains(Mark.LEAKED)) {
      out.append(" (leaked)");
    }
    long seconds = NANOSECONDS.toSeconds(stoppedNanos);
    long minutes = NANOSECONDS.toMinutes(stoppedNanos);
    if (seconds >= MIN_SECONDS) {
      out.append(", ").append(minutes > 0 ? minutes + " minute" : seconds + " second");
      out.append(minutes == 1 ? "" : "s");
    }
    for (Mark mark : Mark.values()) {
      if (key.marks().contains(mark)) {
        out.append(words(mark));
      }
    }
    return out.toString();
  }

  private static String words(Mark mark) {
    return switch (mark) {
      case LEAKED -> "";
      case NOT_STARTED -> ", not started";
      case OVERRUN -> ", overrun";
      case PINNED -> ", pinned";
      case LOCKED -> ", locked to thread";
      case HOLDS_UP_LANE -> ", holds up its lane";
      case LANE_HELD_UP -> ", lane held up";
      case FRAMES_NOT_READ -> ", frames omitted";
    };
  }

  private static void appendFrames(StringBuilder out, List<StackTraceElement> frames) {
    int elided = frames.size() - 2 * FRAMES_AT_EACH_END;
    if (elided > 0) {
      appendFrames(out, frames.subList(0, FRAMES_AT_EACH_END));
      out.append("...").append(elided).append(" frames elided...\n");
      appendFrames(out, frames.subList(FRAMES_AT_EACH_END + elided, frames.size()));
      return;
    }
    for (StackTraceElement frame : frames) {
      out.append(function(frame)).append("(...)\n\t").append(location(frame)).append('\n');
    }
  }

  private static void appendCreator(StringBuilder out, String creator, long parentId) {
    if (creator.isEmpty() && parentId == 0) {
      return;
    }
    out.append("created by ").append(creator.isEmpty() ? "gmp" : oneLine(creator));
    out.append(parentId == 0 ? "" : " in goroutine " + parentId).append('\n');
  }

  /** Returns the class and method. */
  public static String function(StackTraceElement frame) {
    return oneLine(frame.getClassName() + "." + frame.getMethodName());
  }

  /** Returns the file and line, as far as they are known. */
  public static String location(StackTraceElement frame) {
    String file = frame.getFileName();
    return (file == null ? "?" : oneLine(file)) + ":" + Math.max(frame.getLineNumber(), 0);
  }

  /** A class file's names may hold any character, though those from javac do not. */
  private static String oneLine(String name) {
    for (int i = 0; i < name.length(); i++) {
      if (Character.isISOControl(name.charAt(i))) {
        return Log.quote(name);
      }
    }
    return name;
  }
}
