package io.gmp.testing;

import io.gmp.Go;
import java.util.concurrent.atomic.AtomicInteger;

/** Endless loops, until closed. Close them before their scheduler, which would wait for them. */
public final class Hogs implements AutoCloseable {
  private final AtomicInteger started = new AtomicInteger();
  private volatile boolean stopped;

  /** Computes without ever reaching a safe point. */
  public void spin() {
    started.incrementAndGet();
    while (!stopped) {
      Thread.onSpinWait();
    }
  }

  /** Repeats {@code step}, with a safe point after each. */
  public void repeat(Runnable step) {
    started.incrementAndGet();
    while (!stopped) {
      step.run();
      Go.checkpoint();
    }
  }

  public int started() {
    return started.get();
  }

  public void awaitStarted(int count) {
    Await.until(() -> started() >= count);
  }

  public boolean stopped() {
    return stopped;
  }

  public void stop() {
    stopped = true;
  }

  @Override
  public void close() {
    stop();
  }
}
