package io.gmp.bench.traffic;

import java.util.concurrent.atomic.LongAdder;

/** Something that one P can feel of another. */
@SuppressWarnings("ImmutableEnumChecker")
public enum Event {
  GLOBAL_LOCK("global queue's lock"),
  INBOX_LOCK("an inbox's lock"),
  IDLE_LOCK("idle lock"),
  COUNTER("shared counters"),
  OTHER_LOCK("other locks"),
  VISIT("looks at another P's queue"),
  STEAL("steals"),
  WAKE_UP("wake-ups");

  private static final Event[] ALL = values();

  final String label;
  final LongAdder occurrences = new LongAdder();

  Event(String label) {
    this.label = label;
  }

  /** Called by the code that {@link CountingLoader} adds. */
  public static void count(int ordinal) {
    ALL[ordinal].occurrences.increment();
  }

  /** Likewise, for the lock of a list that is either an inbox or part of the global queue. */
  public static void countListLock(boolean inbox) {
    (inbox ? INBOX_LOCK : GLOBAL_LOCK).occurrences.increment();
  }
}
