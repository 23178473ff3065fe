package com.example;

import java.util.concurrent.CountDownLatch;

/** A loop with no call and no safe point of its own. */
public final class Spinner {
  private final CountDownLatch started = new CountDownLatch(1);
  private volatile boolean stopped;

  public void spin() {
    started.countDown();
    while (!stopped) {}
  }

  public void stopOnceStarted() throws InterruptedException {
    started.await();
    stopped = true;
  }
}
