package io.gmp.bench.chan;

import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Work;
import io.gmp.time.GoTimer;
import io.gmp.time.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.infra.Blackhole;

/** A task starts a timer and stops it, as for a timeout that is not reached. */
@OperationsPerInvocation(TimerStartStop.TIMERS)
public class TimerStartStop extends Work {
  static final int TIMERS = 100_000;
  private static final Duration DELAY = Duration.ofMinutes(1);

  /** The JDK has only the first kind, and runs that for both. */
  @Param({"afterFunc", "channel"})
  public String kind = "";

  @Benchmark
  public long gmp(Blackhole sink) throws Exception {
    boolean channel = kind.equals("channel");
    return count(
        Library.GMP,
        () -> {
          GoTimer timer = channel ? GoTimer.start(DELAY) : Time.afterFunc(DELAY, () -> {});
          sink.consume(timer); // Go's timer escapes to the heap, so this one must.
          return timer.stop();
        });
  }

  @Benchmark
  public long scheduledExecutor() throws Exception {
    try (var executor = new ScheduledThreadPoolExecutor(1)) {
      executor.setRemoveOnCancelPolicy(true);
      return count(
          Library.JDK, () -> executor.schedule(() -> {}, 1, TimeUnit.MINUTES).cancel(false));
    }
  }

  @Benchmark
  public long go(GoPeer go) throws IOException {
    return check(TIMERS, go.call("channels", kind + "Timers", TIMERS));
  }

  private static long count(Library library, BooleanSupplier startAndStop) throws Exception {
    long stopped =
        library.run(
            () -> {
              long count = 0;
              for (int i = 0; i < TIMERS; i++) {
                count += startAndStop.getAsBoolean() ? 1 : 0;
              }
              return count;
            });
    return check(TIMERS, stopped);
  }
}
