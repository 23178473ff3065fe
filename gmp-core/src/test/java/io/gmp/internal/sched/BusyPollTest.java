package io.gmp.internal.sched;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.testing.Await;
import io.gmp.testing.StubPoller;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** How the network is polled while the Ps are busy. */
final class BusyPollTest {
  /** Takes a monitor in its poll, as a Selector does. */
  private static final class LockingPoller extends StubPoller {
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

    void spawnUntilPolled() {
      if (hasWaiters()) {
        Go.spawn(() -> {});
        Go.spawn(this::spawnUntilPolled);
      }
    }
  }

  private static final class RepeatingPoller extends StubPoller {
    private final int repeats;

    RepeatingPoller(int repeats) {
      this.repeats = repeats;
    }

    @Override
    public int repeats() {
      return repeats;
    }

    @Override
    public boolean hasWaiters() {
      return true;
    }
  }

  private static Netpoll polledOnce(int repeats) {
    Netpoll netpoll = new Netpoll(() -> {});
    netpoll.install(new RepeatingPoller(repeats));
    netpoll.pollIfNeglected(Clock.now() + MILLISECONDS.toNanos(1));
    return netpoll;
  }

  @Test
  void repeatedReportsPutOffTheNextPollByAFewMilliseconds() {
    assertTrue(polledOnce(0).isDueAt(Clock.now() + MILLISECONDS.toNanos(1)));
    long before = Clock.now();
    Netpoll backlogged = polledOnce(1_024);
    assertFalse(backlogged.isDueAt(before + MILLISECONDS.toNanos(5)));
    assertTrue(backlogged.isDueAt(Clock.now() + MILLISECONDS.toNanos(6)));
  }

  /** A busy P polls between two bodies, and so on a virtual thread. */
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
