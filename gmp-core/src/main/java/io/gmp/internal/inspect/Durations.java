package io.gmp.internal.inspect;

import java.time.Duration;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLongArray;

/** A histogram of nanoseconds, with four buckets for each power of two. Adding never waits. */
public final class Durations {
  private static final int FRACTION_BITS = 2;
  private static final int PER_OCTAVE = 1 << FRACTION_BITS;

  private final AtomicLongArray counts = new AtomicLongArray(bucketOf(Long.MAX_VALUE) + 1);

  /** Creates an empty histogram. */
  public Durations() {}

  /** Counts one duration. Any thread. */
  public void add(long nanos) {
    counts.incrementAndGet(bucketOf(Math.max(nanos, 0)));
  }

  /** Returns a copy of the counts, by bucket. */
  public long[] counts() {
    long[] copy = new long[counts.length()];
    for (int i = 0; i < copy.length; i++) {
      copy[i] = counts.get(i);
    }
    return copy;
  }

  static int bucketOf(long nanos) {
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(nanos) - FRACTION_BITS - 1);
    return shift * PER_OCTAVE + (int) (nanos >> shift);
  }

  /** Returns the most nanoseconds that fall in {@code bucket}. */
  public static long upperBound(int bucket) {
    int shift = Math.max(0, bucket / PER_OCTAVE - 1);
    return ((bucket - (long) shift * PER_OCTAVE + 1) << shift) - 1;
  }

  /** Returns the counts that are not zero, by the upper bounds of their buckets. */
  public NavigableMap<Duration, Long> buckets() {
    NavigableMap<Duration, Long> buckets = new TreeMap<>();
    long[] snapshot = counts();
    for (int i = 0; i < snapshot.length; i++) {
      if (snapshot[i] != 0) {
        buckets.put(Duration.ofNanos(upperBound(i)), snapshot[i]);
      }
    }
    return Collections.unmodifiableNavigableMap(buckets);
  }
}
