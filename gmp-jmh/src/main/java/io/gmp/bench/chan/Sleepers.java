package io.gmp.bench.chan;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.KotlinPeer;
import io.gmp.bench.harness.Work;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A million tasks each sleep for a second. An operation is one task, so the sleep itself accounts
 * for 1,000 ns of the wall time.
 */
@OperationsPerInvocation(Sleepers.TASKS)
@Fork(value = 1, jvmArgsAppend = "-Xms4g") // Or growing the heap is most of what is measured.
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
public class Sleepers extends Work {
  static final int TASKS = 1_000_000;
  private static final int MILLIS = 1_000;
  private static final Duration NAP = Duration.ofMillis(MILLIS);

  @Benchmark
  public long gmp() throws Exception {
    return sleepAll(Library.GMP);
  }

  @Benchmark
  public long virtualThreads() throws Exception {
    return sleepAll(Library.JDK);
  }

  private static long sleepAll(Library library) throws Exception {
    var asleep = new CountDownLatch(TASKS);
    Body sleeper =
        () -> {
          if (library == Library.GMP) {
            Go.sleep(NAP);
          } else {
            Thread.sleep(NAP);
          }
          asleep.countDown();
        };
    long woken =
        library.run(
            () -> {
              for (int i = 0; i < TASKS; i++) {
                library.spawn(sleeper);
              }
              asleep.await();
              return TASKS - asleep.getCount();
            });
    return check(TASKS, woken);
  }

  @Benchmark
  public long go(GoPeer go) throws IOException {
    return check(TASKS, go.call("channels", "sleepers", TASKS, MILLIS));
  }

  @Benchmark
  public long kotlin() throws ReflectiveOperationException {
    return check(TASKS, KotlinPeer.call("Channels", "sleepers", TASKS, MILLIS));
  }
}
