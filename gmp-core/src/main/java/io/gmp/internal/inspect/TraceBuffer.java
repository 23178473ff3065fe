package io.gmp.internal.inspect;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.sched.Labels;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A P's events on their way to a trace file. Its lock is almost never contended: the writer takes
 * it only to swap a full page for an empty one. With no room left it drops events, and counts them.
 */
public final class TraceBuffer extends SpinLock {
  private static final TraceEvent[] KINDS = TraceEvent.values();
  private static final int WORDS = 4;

  /** Events, a few words and texts each. */
  public static final class Page {
    private final long[] words;
    private final @Nullable String[] names;
    private final @Nullable String[] reasons;
    private final @Nullable String[] lanes;
    private final @Nullable Labels[] labels;
    private int size;

    /** Creates an empty page with room for that many events. */
    public Page(int capacity) {
      words = new long[capacity * WORDS];
      names = new String[capacity];
      reasons = new String[capacity];
      lanes = new String[capacity];
      labels = new Labels[capacity];
    }

    /** Empties the page, and returns whether it was more than half full. */
    public boolean drainTo(TraceEvent.Sink sink) throws IOException {
      int count = size;
      for (int i = 0; i < count; i++) {
        int at = i * WORDS;
        long head = words[at];
        sink.accept(
            KINDS[(byte) head],
            head >> Byte.SIZE,
            words[at + 1],
            words[at + 2],
            words[at + 3],
            orEmpty(names[i]),
            orEmpty(reasons[i]),
            orEmpty(lanes[i]),
            Objects.requireNonNullElse(labels[i], Labels.NONE));
      }
      Arrays.fill(names, 0, count, null);
      Arrays.fill(reasons, 0, count, null);
      Arrays.fill(lanes, 0, count, null);
      Arrays.fill(labels, 0, count, null);
      size = 0;
      return count > names.length / 2;
    }

    private static String orEmpty(@Nullable String text) {
      return text == null ? "" : text;
    }
  }

  // Two Ps' buffers do not share a cache line, as each is allocated beside its page.
  private Page page;
  private long dropped;

  /** Creates a buffer whose pages hold that many events. */
  public TraceBuffer(int capacity) {
    page = new Page(capacity);
  }

  /** The arguments are those of {@link TraceEvent.Sink#accept}. */
  @SuppressWarnings("EnumOrdinal")
  public void add(
      TraceEvent kind,
      long track,
      long time,
      long goroutine,
      long number,
      String name,
      String reason,
      String lane,
      Labels labels) {
    lock();
    try {
      Page current = page;
      int i = current.size;
      if (i == current.names.length) {
        dropped++;
        return;
      }
      int at = i * WORDS;
      current.words[at] = track << Byte.SIZE | kind.ordinal();
      current.words[at + 1] = time;
      current.words[at + 2] = goroutine;
      current.words[at + 3] = number;
      // Storing a reference in an old array costs a fence under G1.
      if (!name.isEmpty()) {
        current.names[i] = name;
      }
      if (!reason.isEmpty()) {
        current.reasons[i] = reason;
      }
      if (!lane.isEmpty()) {
        current.lanes[i] = lane;
      }
      if (!labels.isEmpty()) {
        current.labels[i] = labels;
      }
      current.size = i + 1;
    } finally {
      unlock();
    }
  }

  /** Takes the page that has been filling, and leaves {@code empty} in its place. */
  public Page swap(Page empty) {
    lock();
    try {
      Page full = page;
      page = empty;
      return full;
    } finally {
      unlock();
    }
  }

  /** Returns how many events have found no room. */
  public long dropped() {
    lock();
    try {
      return dropped;
    } finally {
      unlock();
    }
  }
}
