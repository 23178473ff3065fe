package io.gmp.internal.inspect.format;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.GoroutineSnapshot.Mark;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LeakRecord;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Goroutines in the layout of Go's dumps. Each is a paragraph, whatever its name holds. */
public final class Dump {
  /** A deep stack keeps this many frames at each end. */
  private static final int FRAMES_AT_EACH_END = 50;

  /** A shorter wait is not worth a mention. */
  private static final long MIN_SECONDS = 5;

  private Dump() {}

  /** Returns a paragraph for each goroutine: the caller, the others by id, then proven leaks. */
  public static Stream<String> paragraphs(Inspector inspector) {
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
    return out.toString();
  }

  private static String identity(GoroutineSnapshot snapshot) {
    return snapshot.id() + (snapshot.name().isEmpty() ? "" : " " + Log.quote(snapshot.name()));
  }

  /** Returns what stands between the brackets. */
  public static String status(GroupKey key, long stoppedNanos) {
    StringBuilder out = new StringBuilder(key.waitReason());
    if (out.isEmpty()) {
      out.append(key.phase().name().toLowerCase(Locale.ROOT));
    }
    if (key.marks().contains(Mark.LEAKED)) {
      out.append(" (leaked)");
    }
    long seconds = NANOSECONDS.toSeconds(stoppedNanos);
    long minutes = NANOSECONDS.toMinutes(stoppedNanos);
    if (seconds >= MIN_SECONDS) {
      out.append(", ").append(minutes > 0 ? minutes + " minutes" : seconds + " seconds");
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
