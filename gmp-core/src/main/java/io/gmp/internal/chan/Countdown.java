package io.gmp.internal.chan;

/** What a {@code GoTimer} controls: a channel fed by the clock, or a spawn that waits for it. */
public interface Countdown {
  /** Cancels the pending tick or spawn, and returns whether there was one. */
  boolean disarm();

  /** As {@link #disarm}, and in the same step sets a new {@code Clock} time, which may be never. */
  boolean arm(long when);
}
