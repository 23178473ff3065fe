package io.gmp.internal.inspect.format;

import static java.util.Objects.requireNonNullElse;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.sched.Labels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sums samples by stack, in bounded memory. Adding never parks, so a waking goroutine may. */
final class Tally {
  /** Later stacks are summed as one. */
  static final int MAX_STACKS = 10_000;

  /** Later pairs of a stack and a set of labels are summed under the stack alone. */
  static final int MAX_LABELLED = 100_000;

  /** Of a deeper stack, the innermost frames are kept. */
  static final int MAX_FRAMES = 128;

  private static final List<StackTraceElement> OTHERS =
      List.of(Samples.pseudoFrame("gmp", "other stacks"));

  /** The hash is computed before the lock is taken, and is the first field that equals compares. */
  private record Site(int hash, List<StackTraceElement> frames, String state) {
    Site(List<StackTraceElement> frames, String state) {
      this(31 * frames.hashCode() + state.hashCode(), frames, state);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Site site && state.equals(site.state) && frames.equals(site.frames);
    }
  }

  private static final class Sum {
    double count;
    long nanos;
  }

  private final SpinLock lock = new SpinLock();
  private final Map<Site, Map<Labels, Sum>> sums = new HashMap<>();
  private int labelled;

  void add(List<StackTraceElement> frames, String state, Labels labels, double count, long nanos) {
    Site site =
        new Site(
            frames.size() > MAX_FRAMES ? List.copyOf(frames.subList(0, MAX_FRAMES)) : frames,
            state);
    Map<Labels, Sum> none = new HashMap<>();
    Sum fresh = new Sum();
    lock.lock();
    try {
      if (sums.size() >= MAX_STACKS && !sums.containsKey(site)) {
        site = new Site(OTHERS, state);
      }
      Map<Labels, Sum> byLabels = requireNonNullElse(sums.putIfAbsent(site, none), none);
      Labels kept = byLabels.containsKey(labels) || hasRoomFor(labels) ? labels : Labels.NONE;
      Sum sum = requireNonNullElse(byLabels.putIfAbsent(kept, fresh), fresh);
      sum.count += count;
      sum.nanos += nanos;
    } finally {
      lock.unlock();
    }
  }

  private boolean hasRoomFor(Labels labels) {
    if (labels.isEmpty() || labelled == MAX_LABELLED) {
      return false;
    }
    labelled++;
    return true;
  }

  List<Samples.Stack> stacks() {
    List<Samples.Stack> stacks = new ArrayList<>();
    lock.lock();
    try {
      for (Map.Entry<Site, Map<Labels, Sum>> entry : sums.entrySet()) {
        Site site = entry.getKey();
        for (Map.Entry<Labels, Sum> set : entry.getValue().entrySet()) {
          Sum sum = set.getValue();
          long count = Math.round(sum.count);
          stacks.add(new Samples.Stack(site.frames, site.state, set.getKey(), count, sum.nanos));
        }
      }
    } finally {
      lock.unlock();
    }
    return stacks;
  }
}
