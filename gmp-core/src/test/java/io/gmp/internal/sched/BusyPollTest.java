package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.poll.Poller;
import io.gmp.testing.Await;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A busy P polls the network between two bodies, and so on a virtual thread. */
final class BusyPollTest {
  /** Takes a monitor in its poll, as a Selector does. */
  private static final class LockingPoller implements Poller {
    final Object monitor = new Object();
    final CompletableFuture<Thread> virtualPoller = new CompletableFuture<>();

    @Override
    public boolean hasWaiters() {
      return !virtualPoller.isDone();
    }

    @Override
    public void poll(long timeoutMillis) {
      if (Thread.currentThread().isVirtual()) {
        virtualPoller.complete(Thread.currentThread());
        synchronized (monitor) {
          Thread.onSpinWait();
        }
      }
    }

    @Override
    public void wakeup() {}

    @Override
    public void close() {}

    void spawnUntilPolled() {
      if (hasWaiters()) {
        Go.spawn(() -> {});
        Go.spawn(this::spawnUntilPolled);
      }
    }
  }

  @Test
  void aPollThatWaitsForAMonitorKeepsItsThread() throws Exception {
    LockingPoller poller = new LockingPoller();
    try (Scheduler scheduler = Schedulers.cooperative().build()) {
      Schedulers.engine(scheduler).netpoll.install(poller);
      synchronized (poller.monitor) {
        scheduler.spawn(poller::spawnUntilPolled);
        Thread polling = poller.virtualPoller.get();
        Await.until(() -> polling.getState() == Thread.State.BLOCKED);
        M m = assertInstanceOf(M.class, VirtualThreads.carrier(polling));
        assertSame(polling, m.stack.thread);
      }
    }
  }
}
