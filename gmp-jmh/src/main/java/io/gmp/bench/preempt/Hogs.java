package io.gmp.bench.preempt;

import io.gmp.Go;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Work;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import workloads.EndlessLoop;

/**
 * A hundred endless loops, and beside them one task that sleeps for 1 ms again and again. Measured
 * from the moment the loops start, with no warm-up. A sleep that has not ended by the end of the
 * trial counts as ending then.
 */
public class Hogs extends Experiment {
  private static final int LOOPS = 100;
  private static final Duration NAP = Duration.ofMillis(1);

  private interface Sleep {
    void of(Duration duration) throws InterruptedException;
  }

  @Override
  protected List<Integer> procs() {
    return List.of(2);
  }

  public void gmp(Trial trial) throws Exception {
    try (var code = new CodeCopy(EndlessLoop.class).weave()) {
      run(trial, Go::spawn, Go::sleep, code.newWorkload());
    }
  }

  public void gmpUnwoven(Trial trial) throws Exception {
    run(trial, Go::spawn, Go::sleep, new EndlessLoop());
  }

  public void virtualThreads(Trial trial) throws Exception {
    run(trial, Thread::startVirtualThread, Thread::sleep, new EndlessLoop());
  }

  public void go(Trial trial) throws Exception {
    List<long[]> lines = goProgram("hogs", LOOPS, trial.duration().toMillis());
    report(trial, lines.get(0), lines.get(1), lines.get(2)[0]);
  }

  /** Runs a command of src/main/go/preempt, and returns the numbers on each line of its output. */
  static List<long[]> goProgram(String command, int count, long millis) throws Exception {
    Process process = GoPeer.command("preempt", command, "" + count, "" + millis).start();
    List<String> lines = process.inputReader().readAllLines();
    Work.check(0, process.waitFor());
    return lines.stream()
        .map(line -> Stream.of(line.split(" ")).mapToLong(Long::parseLong).toArray())
        .toList();
  }

  private static void run(
      Trial trial, Executor executor, Sleep sleep, ToLongFunction<AtomicBoolean> loop)
      throws Exception {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    threads.resetPeakThreadCount();
    int threadsBefore = threads.getThreadCount();
    var stop = new AtomicBoolean();
    var loopsStarting = new AtomicBoolean();

    FutureTask<long[]> sleeper = start(executor, () -> lateness(sleep, loopsStarting, stop));
    Thread.sleep(100); // The sleeper is there first, as a server's timers would be.
    loopsStarting.set(true);
    List<FutureTask<Long>> loops =
        Stream.generate(() -> start(executor, () -> loop.applyAsLong(stop))).limit(LOOPS).toList();
    Thread.sleep(trial.duration());
    stop.set(true);

    long[] laps = new long[LOOPS];
    for (int i = 0; i < LOOPS; i++) {
      laps[i] = loops.get(i).get();
    }
    report(trial, sleeper.get(), laps, threads.getPeakThreadCount() - threadsBefore);
  }

  private static <T> FutureTask<T> start(Executor executor, Callable<T> body) {
    var task = new FutureTask<>(body);
    executor.execute(task);
    return task;
  }

  private static long[] lateness(Sleep sleep, AtomicBoolean counts, AtomicBoolean stop)
      throws InterruptedException {
    LongStream.Builder nanos = LongStream.builder();
    while (!stop.get()) {
      long due = System.nanoTime() + NAP.toNanos();
      sleep.of(NAP);
      if (counts.get()) {
        nanos.add(System.nanoTime() - due);
      }
    }
    return nanos.build().toArray();
  }

  private static void report(Trial trial, long[] lateness, long[] laps, long threads) {
    Arrays.sort(lateness);
    Arrays.sort(laps);
    trial.note("late: median", "ms", lateness[lateness.length / 2] / 1e6);
    trial.cost("p99", "ms", lateness[lateness.length * 99 / 100] / 1e6);
    trial.note("worst", "ms", lateness[lateness.length - 1] / 1e6);
    trial.note("wake-ups", "count", lateness.length);
    trial.note("slowest loop", "% of fastest", 100.0 * laps[0] / laps[laps.length - 1]);
    trial.note(
        "all loops", "laps/us", LongStream.of(laps).sum() * 1e3 / trial.duration().toNanos());
    trial.note("threads", "count", (double) threads);
  }
}
