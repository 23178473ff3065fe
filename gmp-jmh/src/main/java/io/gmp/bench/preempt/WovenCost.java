package io.gmp.bench.preempt;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gmp.Scheduler;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Work;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;
import workloads.EndlessLoop;
import workloads.JsonParsing;
import workloads.Recursion;
import workloads.ScalarLoop;
import workloads.VectorLoop;

/**
 * The time of woven code over that of the same code unwoven: while nothing hogs, then while
 * something does.
 *
 * <p>The difference sought is smaller than a shared machine's drift from one second to the next. So
 * both copies run in one JVM, in alternating bursts of a millisecond, and a sample is the median
 * ratio of neighbouring bursts.
 */
public class WovenCost extends Experiment {
  private static final long BURST_NANOS = 1_000_000;
  private static final int SAMPLES = 5;

  @Override
  protected List<Integer> procs() {
    return List.of(1);
  }

  @Override
  protected List<String> settings() {
    return List.of("scalar", "vector", "recursion", "json");
  }

  public void gmp(Trial trial) throws Exception {
    // Jackson gives the JIT some seconds of work, and arming the safe points gives it that again.
    Duration warmUp = Duration.ofMillis(trial.setting().equals("json") ? 7_000 : 1_500);
    try (var plain = copy(trial.setting());
        var woven = copy(trial.setting()).weave();
        var hogs = new CodeCopy(EndlessLoop.class).weave();
        var scheduler = Scheduler.builder().maxProcs(1).maxOverrun(0).build()) {
      var pair = new Pair(plain.newWorkload(), woven.newWorkload());
      sample(trial, "nothing hogs", pair, warmUp);

      var stop = new AtomicBoolean();
      try {
        startTwoHogs(scheduler, hogs.newWorkload(), stop);
        sample(trial, "something hogs", pair, warmUp);
      } finally {
        stop.set(true);
      }
    }
  }

  private static CodeCopy copy(String setting) throws Exception {
    return switch (setting) {
      case "scalar" -> new CodeCopy(ScalarLoop.class);
      case "vector" -> new CodeCopy(VectorLoop.class);
      case "recursion" -> new CodeCopy(Recursion.class);
      case "json" -> new CodeCopy(JsonParsing.class, ObjectMapper.class, JsonParser.class);
      default -> throw new IllegalArgumentException("No workload called " + setting);
    };
  }

  /** They share one P, so the second starts only once safe points are armed. */
  private static void startTwoHogs(
      Scheduler scheduler, ToLongFunction<AtomicBoolean> loop, AtomicBoolean stop)
      throws InterruptedException {
    var started = new Semaphore(0);
    for (int i = 0; i < 2; i++) {
      scheduler.spawn(
          () -> {
            started.release();
            long _ = loop.applyAsLong(stop);
          });
    }
    started.acquire(2);
  }

  private static void sample(Trial trial, String state, Pair pair, Duration warmUp) {
    double _ = pair.medianRatio(warmUp);
    for (int i = 0; i < SAMPLES; i++) {
      double ratio = pair.medianRatio(trial.duration().dividedBy(3 * SAMPLES));
      trial.note("woven over unwoven while " + state, "%", 100 * ratio);
    }
  }

  private record Pair(LongSupplier plain, LongSupplier woven) {
    double medianRatio(Duration duration) {
      long expected = plain.getAsLong();
      DoubleStream.Builder ratios = DoubleStream.builder();
      for (long end = System.nanoTime() + duration.toNanos(); System.nanoTime() - end < 0; ) {
        ratios.add(nanosPerCall(woven, expected) / nanosPerCall(plain, expected));
      }
      double[] sorted = ratios.build().sorted().toArray();
      return sorted[sorted.length / 2];
    }

    private static double nanosPerCall(LongSupplier work, long expected) {
      long start = System.nanoTime();
      long elapsed;
      int calls = 0;
      do {
        Work.check(expected, work.getAsLong());
        calls++;
        elapsed = System.nanoTime() - start;
      } while (elapsed < BURST_NANOS);
      return (double) elapsed / calls;
    }
  }
}
