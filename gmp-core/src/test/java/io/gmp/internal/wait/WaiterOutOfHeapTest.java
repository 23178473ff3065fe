package io.gmp.internal.wait;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.FullHeap;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A waiter that has left its list has only its waker, whose call must therefore not fail. */
final class WaiterOutOfHeapTest {
  @Test
  void theFirstWakeOfAGoroutinesWaiterNeedsNoMemory() throws Exception {
    ChildProgram.Result result = FullHeap.run(Squeeze.class);
    assertEquals("woken true", result.out(), result.err());
  }

  static final class Squeeze {
    private Squeeze() {}

    public static void main(String[] args) throws Exception {
      Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
      AtomicReference<Waiter> listed = new AtomicReference<>();
      Goroutine sleeper =
          scheduler.spawn(
              () -> {
                listed.set(Waiter.current());
                listed.get().awaitUninterruptibly(WaitReason.IO_WAIT);
              });
      Await.startUp();
      Await.parked(sleeper);
      Waiter waiter = listed.get();
      FullHeap heap = new FullHeap();
      try {
        heap.fill();
        heap.keepFull(100_000_000);
        waiter.wake();
      } finally {
        heap.release();
      }
      System.out.println("woken " + sleeper.join(Duration.ofSeconds(30)));
    }
  }
}
