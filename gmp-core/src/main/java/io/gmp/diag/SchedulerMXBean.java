package io.gmp.diag;

import io.gmp.Lane;
import java.util.Map;

/**
 * A scheduler's {@link Stats} and dumps, for JMX.
 *
 * @see Diagnostics#registerMXBean
 */
public interface SchedulerMXBean {
  /** {@return {@link Stats#maxProcs}} */
  int getMaxProcs();

  /** {@return {@link Stats#idleProcs}} */
  int getIdleProcs();

  /** {@return {@link Stats#threads}} */
  int getThreads();

  /** {@return {@link Stats#goroutines()}} */
  int getGoroutines();

  /** {@return {@link Stats#goroutines(io.gmp.Goroutine.State)}, by the state's name} */
  Map<String, Integer> getGoroutinesByState();

  /** {@return {@link Stats#runnable}} */
  int getRunnable();

  /** {@return {@link Stats.Proc#runnable} of each P} */
  int[] getQueueLengths();

  /** {@return {@link Stats#spawns}} */
  long getSpawns();

  /** {@return {@link Stats#steals}} */
  long getSteals();

  /** {@return {@link Stats#handOffs}} */
  long getHandOffs();

  /** {@return {@link Stats#preemptions}} */
  long getPreemptions();

  /** {@return {@link Stats#leaked}} */
  long getLeaked();

  /** {@return {@link Lane.Stats#goroutines} of each of the {@link Stats#lanes}, by its name} */
  default Map<String, Long> getGoroutinesByLane() {
    return Map.of();
  }

  /** {@return {@link Lane.Stats#runnable} of each of the {@link Stats#lanes}, by its name} */
  default Map<String, Long> getRunnableByLane() {
    return Map.of();
  }

  /** {@return {@link Lane.Stats#waiting} of each of the {@link Stats#lanes}, by its name} */
  default Map<String, Long> getWaitingByLane() {
    return Map.of();
  }

  /** {@return {@link Lane.Stats#rejected} of each of the {@link Stats#lanes}, by its name} */
  default Map<String, Long> getRejectedByLane() {
    return Map.of();
  }

  /** {@return {@link Lane.Stats#runningTime} of each of the {@link Stats#lanes}, by its name} */
  default Map<String, Long> getRunningNanosByLane() {
    return Map.of();
  }

  /** {@return whether {@link Diagnostics#sampleRunnableTime} is on} */
  boolean isRunnableTimeSampled();

  /**
   * Calls {@link Diagnostics#sampleRunnableTime}.
   *
   * @param on whether to sample
   */
  void setRunnableTimeSampled(boolean on);

  /** {@return the median of {@link Stats#runnableTime}} */
  long getRunnableTimeMedianNanos();

  /** {@return the 99th percentile of {@link Stats#runnableTime}} */
  long getRunnableTime99thNanos();

  /** {@return {@link Diagnostics#schedTrace}} */
  String schedTrace();

  /** {@return {@link Diagnostics#groupedDump}} */
  String groupedDump();
}
