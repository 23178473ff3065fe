package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.testing.ChildProgram;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Deep recursion, in a JVM whose collector is sure to refuse so large a stack chunk. */
final class DeepStackTest {
  @Test
  void aGoroutineAHundredThousandFramesDeepCanWaitWhileOthersRun() throws Exception {
    assertEquals(
        ChildProgram.Result.success("slept yielded joined interrupted 100000"),
        ChildProgram.run(Deep.class, "-XX:+UseG1GC", "-Xmx128m"));
  }

  static final class Deep {
    private Deep() {}

    static void main() throws Exception {
      try (Scheduler scheduler = Schedulers.cooperative().build()) {
        scheduler.run(() -> IO.println(descend(100_000)));
      }
    }

    private static int descend(int frames) throws InterruptedException {
      if (frames > 0) {
        return 1 + descend(frames - 1);
      }
      Go.sleep(Duration.ofMillis(5));
      IO.println("slept");
      Go.gosched();
      IO.println("yielded");
      Go.spawn(() -> Go.sleep(Duration.ofMillis(5))).join();
      IO.println("joined");
      Go.spawn(Thread.currentThread()::interrupt);
      try {
        Go.sleep(Duration.ofDays(1));
      } catch (InterruptedException e) {
        IO.println("interrupted");
      }
      return 0;
    }
  }
}
