package io.gmp.testing;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import io.gmp.Body;
import java.util.concurrent.locks.LockSupport;

/**
 * A thread that runs out of memory in the middle of a wait, as one does that has no room for its
 * timer. The error comes from the look at its interrupt flag, which every wait takes.
 */
public final class Starving extends Thread {
  private final Body body;
  private volatile boolean starved;
  private Throwable thrown;

  private Starving(Body body) {
    this.body = body;
    setDaemon(true);
  }

  /** Starts {@code body}, and returns once it waits. */
  public static Starving waitingIn(Body body) {
    Starving thread = new Starving(body);
    thread.start();
    Await.until(() -> LockSupport.getBlocker(thread) != null);
    return thread;
  }

  /** Makes the next look at the flag fail, and returns once that has ended the body. */
  public void starve() throws InterruptedException {
    starved = true;
    LockSupport.unpark(this);
    join();
    assertInstanceOf(OutOfMemoryError.class, thrown);
  }

  @Override
  public boolean isInterrupted() {
    if (starved) {
      starved = false;
      throw new OutOfMemoryError("for the test");
    }
    return super.isInterrupted();
  }

  @Override
  public void run() {
    try {
      body.execute();
    } catch (Throwable t) {
      thrown = t;
    }
  }
}
