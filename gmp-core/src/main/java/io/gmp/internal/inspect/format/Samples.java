package io.gmp.internal.inspect.format;

import io.gmp.internal.sched.Labels;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A profile's content at one moment.
 *
 * @param period how much one sample stands for, in the kind's period unit
 * @param nanos for how long it has recorded
 * @param stacks the heaviest first
 */
public record Samples(Kind kind, long period, Instant began, long nanos, List<Stack> stacks) {
  /** The profiles, with the names that pprof knows their columns by. */
  public enum Kind {
    GOROUTINE("goroutine", ""),
    BLOCK("contentions", "delay"),
    MUTEX("contentions", "delay"),
    CPU("samples", "cpu");

    final String counted;

    /** Empty if the profile has no time. */
    final String timed;

    Kind(String counted, String timed) {
      this.counted = counted;
      this.timed = timed;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * The samples at one stack with one set of labels.
   *
   * @param frames innermost first
   * @param state the wait reason or state, or empty
   */
  public record Stack(
      List<StackTraceElement> frames, String state, Labels labels, long count, long nanos) {}

  /** Sorts the stacks. */
  public Samples {
    stacks =
        stacks.stream()
            .sorted(
                Comparator.comparingLong(Stack::nanos).thenComparingLong(Stack::count).reversed())
            .toList();
  }

  /** Returns a frame that stands for code of which nothing more is known than {@code what}. */
  static StackTraceElement pseudoFrame(String owner, String what) {
    return new StackTraceElement(owner, "(" + what + ")", null, 0);
  }

  /** Returns the goroutine profile of {@code groups}. */
  public static Samples ofGoroutines(List<Group> groups) {
    return new Samples(
        Kind.GOROUTINE, 1, Instant.now(), 0, groups.stream().flatMap(Samples::stacksOf).toList());
  }

  private static Stream<Stack> stacksOf(Group group) {
    List<StackTraceElement> frames = group.key().frames();
    if (frames.isEmpty()) {
      String creator = group.key().creator();
      frames = List.of(pseudoFrame(creator.isEmpty() ? "gmp" : creator, "no frames"));
    }
    String state = Dump.status(group.key(), 0);
    List<Stack> stacks = new ArrayList<>();
    long unlabelled = group.count();
    for (Map.Entry<Labels, Long> set : group.labels().entrySet()) {
      stacks.add(new Stack(frames, state, set.getKey(), set.getValue(), 0));
      unlabelled -= set.getValue();
    }
    if (unlabelled > 0) {
      stacks.add(new Stack(frames, state, Labels.NONE, unlabelled, 0));
    }
    return stacks.stream();
  }

  /** Returns a total, then a paragraph for each stack. */
  public String text() {
    StringBuilder out = new StringBuilder().append(kind).append(" profile: total ");
    appendAmount(
        out,
        stacks.stream().mapToLong(Stack::count).sum(),
        stacks.stream().mapToLong(Stack::nanos).sum());
    out.append('\n');
    for (Stack stack : stacks) {
      appendAmount(out.append('\n'), stack.count(), stack.nanos());
      out.append(stack.state().isEmpty() ? "" : " [" + stack.state() + "]").append('\n');
      out.append(stack.labels().isEmpty() ? "" : "# labels: " + stack.labels() + "\n");
      for (StackTraceElement frame : stack.frames()) {
        out.append("#\t").append(Dump.function(frame));
        out.append('\t').append(Dump.location(frame)).append('\n');
      }
    }
    return out.toString();
  }

  private void appendAmount(StringBuilder out, long count, long time) {
    out.append(count);
    if (!kind.timed.isEmpty()) {
      out.append(String.format(Locale.ROOT, " %s, %.3f ms", kind.counted, time / 1e6));
    }
  }
}
