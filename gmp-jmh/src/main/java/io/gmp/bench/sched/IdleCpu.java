package io.gmp.bench.sched;

import io.gmp.bench.harness.Trial;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.stream.LongStream;

/**
 * The CPU time of a scheduler that has had work and now has none. It adds up the clocks of all the
 * other Java threads, because the process's own clock is far too coarse.
 */
public class IdleCpu extends SchedulerExperiment {
  private static final Duration WIND_DOWN = Duration.ofMillis(100);
  private static final int ROUNDS = 3;

  @Override
  void measure(Contender contender, Trial trial) throws InterruptedException {
    new Batch(10_000, 1_000).spawnInside(contender);
    Thread.sleep(WIND_DOWN);
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    for (int round = 0; round < ROUNDS; round++) {
      long[] others =
          LongStream.of(threads.getAllThreadIds())
              .filter(id -> id != Thread.currentThread().threadId())
              .toArray();
      long[] before = LongStream.of(others).map(threads::getThreadCpuTime).toArray();
      long start = System.nanoTime();
      Thread.sleep(trial.duration().dividedBy(ROUNDS));
      long used = 0;
      for (int i = 0; i < others.length; i++) {
        // A thread that has ended reads as -1.
        used += Math.max(0, threads.getThreadCpuTime(others[i]) - before[i]);
      }
      trial.note("CPU", "% of a core", 100.0 * used / (System.nanoTime() - start));
    }
  }
}
