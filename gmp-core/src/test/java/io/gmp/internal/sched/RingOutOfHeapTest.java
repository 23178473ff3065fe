package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Scheduler;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.FullHeap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A wake-up must not fail, though the JVM allocates when it first links an atomic operation. */
final class RingOutOfHeapTest {
  @Test
  void theFirstUseOfARingAndItsOverflowNeedNoMemory() throws Exception {
    ChildProgram.Result result = FullHeap.run(Squeeze.class);
    assertEquals("runnext true, ring 4, global 2", result.out(), result.err());
  }

  static final class Squeeze {
    private Squeeze() {}

    public static void main(String[] args) throws Exception {
      Scheduler.builder().maxProcs(1).build().run(() -> {});
      Await.startUp();
      GlobalQueue global = new GlobalQueue(1);
      RunQueue queue = new RunQueue(global, 4, 0);
      G[] goroutines = Stream.generate(Ms.Nothing::new).limit(7).toArray(G[]::new);
      FullHeap heap = new FullHeap();
      try {
        heap.fill();
        heap.keepFull(100_000_000);
        for (G g : goroutines) {
          queue.addNext(g);
        }
      } finally {
        heap.release();
      }
      System.out.printf(
          "runnext %b, ring %d, global %d%n", queue.hasNext(), queue.size(), global.size());
    }
  }
}
