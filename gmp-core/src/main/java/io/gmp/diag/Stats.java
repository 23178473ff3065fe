package io.gmp.diag;

import io.gmp.Goroutine;
import io.gmp.Lane;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;

/**
 * A scheduler's counters and queue lengths. Nothing is stopped to read them, so on a busy scheduler
 * they need not add up. Counts run from the scheduler's start.
 */
public sealed interface Stats permits StatsSnapshot {
  /** {@return the number of Ps} */
  int maxProcs();

  /** {@return the Ps that have nothing to do} */
  int idleProcs();

  /** {@return the Ms: platform threads that run goroutines, are blocked in one, or are spare} */
  int threads();

  /** {@return the Ms that are looking for work} */
  int spinningThreads();

  /** {@return the spare Ms} */
  int idleThreads();

  /** {@return the live goroutines} */
  int goroutines();

  /**
   * Counts the live goroutines in one state. Unlike the other figures this needs a visit to each
   * started goroutine, so all states are counted at the first call, and not before.
   *
   * @param state the state
   * @return how many are in it
   */
  int goroutines(Goroutine.State state);

  /** {@return the goroutines in all run queues} */
  int runnable();

  /** {@return the goroutines in the run queues that all Ps share, those of lanes included} */
  int globalQueue();

  /** {@return how many goroutines have been spawned} */
  long spawns();

  /** {@return how often a P has taken work from another} */
  long steals();

  /** {@return how often a P has left a thread that blocked or overran} */
  long handOffs();

  /** {@return how often a goroutine has given way at the end of its slice} */
  long preemptions();

  /** {@return how many leaks {@link Diagnostics#leaks} has proven} */
  long leaked();

  /**
   * {@return whether the JDK's sleeps and timed waits use the Ps' own timers} They do unless {@code
   * -Dgmp.jdkHooks=false} was given, this JDK's internals differ, or this is a simulation. A timed
   * {@link Object#wait} never does.
   */
  boolean hooksJdkTimeouts();

  /**
   * {@return whether goroutines that wait on the JDK's sockets do so in this scheduler's own poll}
   * That begins a moment after the JVM's first such wait, or after a {@code build()}. It never does
   * off Linux, with {@code -Dgmp.jdkHooks=false}, if this JDK's internals differ, or in a
   * simulation.
   */
  boolean hooksJdkSockets();

  /** {@return the figures of each P, by id} */
  List<Proc> procs();

  /**
   * {@return the figures of each lane, the default one first and then the oldest} The list is empty
   * until a lane has been built. A closed lane stays in it until its goroutines have ended.
   */
  List<Lane.Stats> lanes();

  /**
   * {@return how long goroutines have waited for a P once runnable} This is Go's {@code
   * /sched/latencies}. It grows only while {@link Diagnostics#sampleRunnableTime} is on.
   */
  Histogram runnableTime();

  /** The figures of one P. */
  sealed interface Proc permits StatsSnapshot.ProcSnapshot {
    /** {@return its number, from 0} */
    int id();

    /** {@return whether no thread holds it} */
    boolean idle();

    /** {@return the id of the goroutine that it runs, or 0} */
    long running();

    /** {@return the goroutines in its own queue, runnext included} */
    int runnable();

    /** {@return its pending timers} */
    int timers();

    /** {@return how many goroutines have been spawned on it} */
    long spawns();

    /** {@return how often it has taken work from another P} */
    long steals();

    /** {@return how often it has left a thread that blocked or overran} */
    long handOffs();

    /** {@return how often a goroutine has given way on it at the end of a slice} */
    long preemptions();
  }

  /** Sampled durations, in buckets that are at most a quarter as wide as their values. */
  sealed interface Histogram permits StatsSnapshot.HistogramSnapshot {
    /** {@return the number of samples} */
    long count();

    /**
     * Returns a duration that the given share of the samples does not exceed.
     *
     * @param percent from 0 to 100
     * @return the upper bound of a bucket, or zero if there is no sample
     */
    Duration percentile(double percent);

    /** {@return the number of samples in each bucket that has any, by its upper bound} */
    NavigableMap<Duration, Long> buckets();
  }
}
