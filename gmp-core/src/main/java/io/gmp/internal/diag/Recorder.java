package io.gmp.internal.diag;

/** The source of a profile. Any thread may use it. */
public interface Recorder {
  /** Returns what has been recorded so far, or up to {@link #stop}. */
  Samples samples();

  /** Ends the recording, if it has not ended. */
  default void stop() {}
}
