package io.gmp.exhaustion;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Body;
import io.gmp.internal.jdk.Log;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.FullHeap;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Calls into gmp with the heap full, and then with a little more room each time. */
final class OutOfHeapTest {
  @Test
  void aCallThatFindsNoMemoryChangesNothing() throws Exception {
    ChildProgram.Result result = FullHeap.run(Squeeze.class);
    // An M may die of the shortage, and say so. Another must then take its place.
    assertEquals("unharmed", result.out(), result.err());
  }

  static final class Squeeze {
    private static final int ATTEMPTS = 4;

    private final FullHeap heap = new FullHeap();
    private volatile boolean full;
    private volatile boolean done;

    private Squeeze() {}

    public static void main(String[] args) throws Exception {
      // A class of the JDK's that is first used with the heap full stays broken.
      Log.logger().log(System.Logger.Level.INFO, "starting", new Throwable());
      Trials.run(
          trial -> new Squeeze().squeeze(trial.attempt()),
          Operation.SPAWN,
          Operation.LANE_SPAWN,
          Operation.LANE_CALL,
          Operation.JOIN,
          Operation.TIMER_CHANNEL,
          Operation.TIMED_SEND,
          Operation.CLOSE);
    }

    /** An attempt may rightly wait for another goroutine, which waits for memory. */
    private void relieve() {
      while (!done) {
        boolean wasFull = full;
        LockSupport.parkNanos(300_000_000);
        if (wasFull) {
          heap.release();
        }
      }
    }

    private int squeeze(Body attempt) throws Exception {
      Thread reliever = Thread.ofPlatform().daemon().start(this::relieve);
      Await.until(() -> reliever.getState() == Thread.State.TIMED_WAITING);
      heap.fill();
      full = true;
      int successes = 0;
      for (int i = 0; i < ATTEMPTS; i++) {
        try {
          attempt.execute();
          successes++;
        } catch (OutOfMemoryError e) {
          heap.releaseALittle();
        }
      }
      heap.release();
      done = true;
      return successes;
    }
  }
}
