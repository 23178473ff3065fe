package io.gmp.internal.inspect;

import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Labels;
import java.io.IOException;

/** What an execution trace records. Each constant says what its number and texts are. */
public enum TraceEvent {
  /** The number is the parent, the name the new goroutine's. */
  CREATE,

  /** The number is the waking goroutine; if that is 0, the reason says what woke it. */
  UNBLOCK,

  /** The poller has woken the goroutine. */
  NETPOLL,

  /** The number is the P that it stole from. */
  STEAL,

  /** The goroutine's M has lost the P, for that reason. */
  HAND_OFF,

  // A stretch of running, known by its end. The number is its length, the name the goroutine's.
  /** It went on to wait, for that reason. */
  RAN_TO_BLOCK,
  RAN_TO_YIELD,
  RAN_TO_PREEMPTION,
  RAN_TO_EXIT,

  /** It went on running, on another track, with other labels, or beyond the end of the trace. */
  RAN_ON;

  /** The track of events on threads that are not the engine's Ms. */
  public static final int OUTSIDE = Config.MAX_PROCS;

  /** Takes events, in order only within one track. */
  public interface Sink {
    /**
     * Takes one.
     *
     * @param track a P's id, {@link #OUTSIDE}, or that plus the thread id of an M without a P
     * @param time when it happened or began, by the {@code Clock}
     * @param lane the goroutine's during a stretch of running, unless the default; otherwise empty
     * @param labels the goroutine's during a stretch of running; none for other events
     */
    void accept(
        TraceEvent kind,
        long track,
        long time,
        long goroutine,
        long number,
        String name,
        String reason,
        String lane,
        Labels labels)
        throws IOException;
  }
}
