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

    public static void main(String[] args) throws Exception {
      try (Scheduler scheduler = Schedulers.cooperative().build()) {
        scheduler.run(() -> System.out.println(descend(100_000)));
      }
    }

    private static int descend(int frames) throws InterruptedException {
      if (frames > 0) {
        return 1 + descend(frames - 1);
      }
      Go.sleep(Duration.ofMillis(5));
      System.out.println("slept");
      Go.gosched();
      System.out.println("yielded");
      Go.spawn(() -> Go.sleep(Duration.ofMillis(5))).join();
      System.out.println("joined");
      Go.spawn(Thread.currentThread()::interrupt);
      try {
        Go.sleep(Duration.ofDays(1));
      } catch (InterruptedException e) {
        System.out.println("interrupted");
      }
      return 0;
    }
  }
}
