package io.gmp.diag;

import static java.util.Objects.requireNonNull;

import io.gmp.Scheduler;
import io.gmp.internal.Access;
import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LockCycles;
import io.gmp.internal.inspect.format.Dump;
import io.gmp.internal.inspect.format.Recorder;
import io.gmp.internal.inspect.format.Samples;
import io.gmp.internal.inspect.format.SchedTrace;
import io.gmp.internal.inspect.format.TraceSession;
import io.gmp.internal.inspect.format.WaitRecorder;
import io.gmp.internal.sched.Clock;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Shows what a scheduler is doing: Go's goroutine dump, schedtrace, pprof and execution trace, and
 * leak reports that are proofs. No method needs a free P, so all of them work from a plain thread
 * while the scheduler is stuck. Profiles and traces cost nothing until they are started.
 *
 * {@snippet :
 * Diagnostics diagnostics = Diagnostics.of(Go.scheduler());
 * System.err.print(diagnostics.groupedDump());
 * }
 */
public final class Diagnostics {

  private static final Duration MIN_CPU_PERIOD = Duration.ofMillis(1);
  private static final Duration MAX_CPU_PERIOD = Duration.ofSeconds(1);

  final Inspector inspector;

  private Diagnostics(Inspector inspector) {
    this.inspector = inspector;
  }

  /**
   * Returns a view of a scheduler. All views of one scheduler share their state.
   *
   * @param scheduler open or closed
   * @return its diagnostics
   */
  public static Diagnostics of(Scheduler scheduler) {
    return new Diagnostics(
        Inspector.of(Access.get().engineOf(requireNonNull(scheduler, "scheduler"))));
  }

  /**
   * Reads the counters and queue lengths. The cost does not grow with the number of goroutines.
   *
   * @return a snapshot
   */
  public Stats stats() {
    return new StatsSnapshot(inspector);
  }

  /**
   * Starts or stops the sampling behind {@link Stats#runnableTime}. It is off at first.
   *
   * @param on whether to time one in 16 stays in a run queue
   */
  public void sampleRunnableTime(boolean on) {
    inspector.sampleRunnableTime(on);
  }

  /**
   * Publishes the scheduler's {@link SchedulerMXBean} on the platform MBean server, as {@code
   * io.gmp:type=Scheduler,name=NAME}, until the scheduler has closed. A second call does nothing.
   *
   * @throws IllegalStateException if another scheduler of the same name is published
   */
  public void registerMXBean() {
    SchedulerBean.register(this);
  }

  /**
   * Describes the scheduler as Go's {@code GODEBUG=schedtrace} does.
   *
   * @return one line, with no line break
   */
  public String schedTrace() {
    return SchedTrace.summary(inspector);
  }

  /**
   * Describes the scheduler as Go's {@code scheddetail=1} does.
   *
   * @return a summary, and a line for each P, M and goroutine
   */
  public String schedDetail() {
    return SchedTrace.detail(inspector);
  }

  /**
   * Describes every goroutine in the layout of Go's dumps: any {@link #lockCycles} first, then the
   * caller, the others by id, and the leaks that {@link #leaks} has proven. Nothing is stopped for
   * it, so each goroutine is seen at a different moment, and one that is just starting may be
   * missed.
   *
   * @return a paragraph for each
   */
  public String dump() {
    return Dump.of(inspector);
  }

  /**
   * As {@link #dump}, with the goroutines that have the same state and stack folded together.
   *
   * @return a paragraph for each group, the largest first
   */
  public String groupedDump() {
    return Dump.grouped(inspector);
  }

  /**
   * Lists the live goroutines, as {@link #dump} sees them. Proven leaks are no longer live.
   *
   * @return an unmodifiable list, by id
   */
  public List<GoroutineInfo> goroutines() {
    return describe(inspector.census(Inspector.ALL_FRAMES).stream());
  }

  /**
   * Finds the goroutines that can never wake: those in an untimed gmp wait, on a channel, select,
   * lock, wait group or join, that nothing which could still run is able to reach. A goroutine is
   * reachable through what it waits on, its handle, its executor and its thread. A weak reference
   * does not count. Sleeps, I/O and the JDK's own waits are never reported; {@link #allLeaks} adds
   * the last.
   *
   * <p>This runs a full garbage collection, and the proof is that it takes the goroutine. <b>So a
   * proven leak is gone and never unwinds:</b> its {@code finally} blocks do not run, not even when
   * the scheduler closes, and it no longer counts as a goroutine. Later calls and dumps list it
   * from a record, which keeps 100,000 goroutines and 1,000 stacks and counts the rest.
   *
   * <p>A leak that a busy thread has only just touched may be left for the next call.
   *
   * @return the recorded leaks of earlier calls, and then all the new ones by id; unmodifiable
   * @throws IllegalStateException if the collector did not run, as under {@code
   *     -XX:+DisableExplicitGC}
   */
  public List<GoroutineInfo> leaks() {
    return describe(proveLeaks(false).filter(leak -> !leak.key().isJdkPark()));
  }

  /**
   * As {@link #leaks}, and also finds the untimed waits of {@code java.util.concurrent}: on a lock,
   * condition, queue, latch, semaphore or future that nothing which could still run can reach.
   * Waits for a monitor, and {@link Object#wait}, are never reported.
   *
   * <p>These too are gone once proven, with whatever only they referred to. That includes one that
   * waits for ever on purpose, as on {@code new CountDownLatch(1)}. {@code Go.main} still waits.
   *
   * @return the recorded leaks of earlier calls, and then all the new ones by id; unmodifiable
   * @throws IllegalStateException if the collector did not run
   */
  public List<GoroutineInfo> allLeaks() {
    return describe(proveLeaks(true));
  }

  private Stream<GoroutineSnapshot> proveLeaks(boolean jdkWaits) {
    Inspector.Verdict verdict = inspector.proveLeaks(jdkWaits);
    if (!verdict.collected()) {
      throw new IllegalStateException(
          "cannot check for leaks: the GC did not run when System.gc() asked."
              + " Is -XX:+DisableExplicitGC set?");
    }
    return Stream.concat(verdict.earlier().listed().stream(), verdict.proven().stream());
  }

  /**
   * Finds the goroutines that wait for each other's monitors, {@code ReentrantLock}s and write
   * locks, in any mixture and with no timeout. Contention is not reported, however heavy. It runs
   * no collection, and changes nothing.
   *
   * <p>A cycle may pass through other threads, which the dumps name and this list leaves out.
   * Nobody owns a read lock, a semaphore or a gmp {@code Mutex}, so a cycle through one is not
   * found.
   *
   * @return the cycles. Each begins with its lowest id, and each goroutine in it waits for the next
   */
  public List<List<GoroutineInfo>> lockCycles() {
    return inspector.lockCycles().stream()
        .map(
            cycle ->
                describe(cycle.stream().map(LockCycles.Member::goroutine).filter(Objects::nonNull)))
        .toList();
  }

  private static List<GoroutineInfo> describe(Stream<GoroutineSnapshot> snapshots) {
    long now = Clock.now();
    return snapshots.<GoroutineInfo>map(snapshot -> new SnapshotInfo(snapshot, now)).toList();
  }

  /**
   * Counts the goroutines at each stack, as {@link #groupedDump} does.
   *
   * @return a profile of this moment, which needs no closing
   */
  public Profile goroutineProfile() {
    Samples samples = Samples.ofGoroutines(Dump.groups(inspector, Inspector.ALL_FRAMES));
    return new RecordedProfile(() -> samples);
  }

  /**
   * Starts a block profile that records every wait, at a few microseconds each.
   *
   * @return a profile that records until it is closed
   * @see #blockProfile(Duration)
   */
  public Profile blockProfile() {
    return blockProfile(Duration.ofNanos(1));
  }

  /**
   * Starts recording where goroutines wait, like {@code runtime.SetBlockProfileRate}: on gmp's
   * channels, selects, locks, wait groups and joins, and on the JDK's locks, queues, futures and
   * monitors. A wait counts when it ends, if it began after this call. Sleeps and I/O do not count,
   * nor does a JDK wait that pins its thread.
   *
   * @param rate every wait this long is recorded, and shorter ones in proportion to their length;
   *     the totals are scaled to make up for the rest
   * @return a profile that records until it is closed
   */
  public Profile blockProfile(Duration rate) {
    if (!requireNonNull(rate, "rate").isPositive()) {
      throw new IllegalArgumentException("rate must be positive: " + rate);
    }
    return new RecordedProfile(WaitRecorder.blocks(inspector, TimeUnit.NANOSECONDS.convert(rate)));
  }

  /**
   * Starts a mutex profile that records every contention, at a few microseconds each.
   *
   * @return a profile that records until it is closed
   * @see #mutexProfile(int)
   */
  public Profile mutexProfile() {
    return mutexProfile(1);
  }

  /**
   * Starts recording how long goroutines wait for a {@code Mutex} or {@code RWMutex}, like {@code
   * runtime.SetMutexProfileFraction}. As in Go, the time is charged to the stack that unlocked.
   *
   * @param fraction one in this many waits is recorded; the totals are scaled to make up for the
   *     rest
   * @return a profile that records until it is closed
   */
  public Profile mutexProfile(int fraction) {
    if (fraction < 1) {
      throw new IllegalArgumentException("fraction must be at least 1: " + fraction);
    }
    return new RecordedProfile(WaitRecorder.locks(inspector, fraction));
  }

  /**
   * Starts a CPU profile with a sample every 10 ms.
   *
   * @return a profile that records until it is closed
   * @see #cpuProfile(Duration)
   */
  public Profile cpuProfile() {
    return cpuProfile(Recorder.CPU_PERIOD);
  }

  /**
   * Starts sampling where Java threads use the CPU, with JDK Flight Recorder. As in Go, the profile
   * covers the whole process. The samples of this scheduler's goroutines have their labels.
   *
   * <p>On Linux from JDK 25, samples follow each thread's CPU time, in native code too. Elsewhere
   * they are of threads in Java code, scaled down if they add up to more than the process has used.
   *
   * @param period between a thread's samples, from 1 ms to 1 s
   * @return a profile that records until it is closed
   * @throws IllegalStateException if the JVM runs without the module {@code jdk.jfr}
   */
  public Profile cpuProfile(Duration period) {
    if (requireNonNull(period, "period").compareTo(MIN_CPU_PERIOD) < 0
        || period.compareTo(MAX_CPU_PERIOD) > 0) {
      throw new IllegalArgumentException("period must be from 1 ms to 1 s: " + period);
    }
    return new RecordedProfile(Recorder.cpu(inspector, period));
  }

  /**
   * Starts an execution trace in the Chrome trace format, which Perfetto opens, with a track for
   * each P. It streams to the file in bounded memory: events that the disk does not take in time
   * are dropped, and the file says how many. A full disk ends the trace with a warning, and the
   * scheduler carries on.
   *
   * @param file created or replaced
   * @return what ends the trace and completes the file, as closing the scheduler does too; it
   *     throws if the file could not be written to the end
   * @throws IOException if the file cannot be opened
   * @throws IllegalStateException if the scheduler is being traced already
   */
  public Closeable trace(Path file) throws IOException {
    requireNonNull(file, "file");
    return TraceSession.start(inspector, () -> Files.newOutputStream(file), Long.MAX_VALUE);
  }
}
