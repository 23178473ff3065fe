package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Scheduler;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A wake-up must not fail, though the JVM allocates when it first links an atomic operation. */
final class RingOutOfHeapTest {
  @Test
  void theFirstUseOfARingAndItsOverflowNeedNoMemory() throws Exception {
    ChildProgram.Result result =
        ChildProgram.run(Squeeze.class, "-XX:+UseSerialGC", "-Xmx8m", "-XX:-UseTLAB");
    assertEquals("runnext true, ring 4, global 2", result.out(), result.err());
  }

  static final class Squeeze {
    /** A list, linked through the first element of each array. */
    private static volatile Object[] ballast;

    private Squeeze() {}

    public static void main(String[] args) throws Exception {
      Scheduler.builder().maxProcs(1).build().run(() -> {});
      Await.until(Squeeze::hasStartedUp);
      GlobalQueue global = new GlobalQueue(1);
      RunQueue queue = new RunQueue(global, 4, 0);
      G[] goroutines = Stream.generate(Ms.Nothing::new).limit(7).toArray(G[]::new);
      try {
        for (int round = 0; round < 5; round++) {
          fillHeap(); // Each time, the JVM clears a few more references, and their cleaners run.
          LockSupport.parkNanos(10_000_000);
        }
        for (G g : goroutines) {
          queue.addNext(g);
        }
      } finally {
        ballast = null;
      }
      System.out.printf(
          "runnext %b, ring %d, global %d%n", queue.hasNext(), queue.size(), global.size());
    }

    private static boolean hasStartedUp() {
      return Thread.getAllStackTraces().keySet().stream()
          .noneMatch(thread -> thread.getName().endsWith("-start-up"));
    }

    private static void fillHeap() {
      for (int length = 1 << 15; length > 0; length /= 32) {
        try {
          while (true) {
            Object[] more = new Object[length];
            more[0] = ballast;
            ballast = more;
          }
        } catch (OutOfMemoryError e) {
          // Smaller arrays may still fit.
        }
      }
    }
  }
}
