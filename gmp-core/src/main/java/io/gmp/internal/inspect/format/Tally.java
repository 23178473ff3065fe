package io.gmp.internal.inspect.format;

import io.gmp.internal.concurrent.SpinLock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sums samples by stack, in bounded memory. Adding never parks, so a waking goroutine may. */
final class Tally {
  /** Later stacks are summed as one. */
  static final int MAX_STACKS = 10_000;

  /** Of a deeper stack, the innermost frames are kept. */
  static final int MAX_FRAMES = 128;

  private static final List<StackTraceElement> OTHERS =
      List.of(Samples.pseudoFrame("gmp", "other stacks"));

  /** The hash comes first, and is worked out before the lock is taken. */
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
  private final Map<Site, Sum> sums = new HashMap<>();

  void add(List<StackTraceElement> frames, String state, double count, long nanos) {
    Site site =
        new Site(
            frames.size() > MAX_FRAMES ? List.copyOf(frames.subList(0, MAX_FRAMES)) : frames,
            state);
    Sum fresh = new Sum();
    lock.lock();
    try {
      if (sums.size() >= MAX_STACKS && !sums.containsKey(site)) {
        site = new Site(OTHERS, state);
      }
      Sum known = sums.putIfAbsent(site, fresh);
      Sum sum = known == null ? fresh : known;
      sum.count += count;
      sum.nanos += nanos;
    } finally {
      lock.unlock();
    }
  }

  List<Samples.Stack> stacks() {
    List<Samples.Stack> stacks = new ArrayList<>();
    lock.lock();
    try {
      for (Map.Entry<Site, Sum> entry : sums.entrySet()) {
        Site site = entry.getKey();
        Sum sum = entry.getValue();
        stacks.add(new Samples.Stack(site.frames, site.state, Math.round(sum.count), sum.nanos));
      }
    } finally {
      lock.unlock();
    }
    return stacks;
  }
}
