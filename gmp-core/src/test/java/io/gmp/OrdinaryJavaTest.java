package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.testing.Await;
import io.gmp.testing.Logged;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The JDK's waits park only their goroutine. The scheduler has a single thread, so that a hand-off
 * cannot hide a wait that holds it.
 */
final class OrdinaryJavaTest {
  private static final ThreadLocal<Integer> LOCAL = new ThreadLocal<>();
  private static final ScopedValue<Integer> SCOPED = ScopedValue.newInstance();

  private final Object monitor = new Object();
  private boolean notified;

  @SuppressWarnings("UnusedVariable") // It keeps the warning about maxThreads off the console.
  @AutoClose
  private final Logged logged = new Logged();

  @AutoClose private final Scheduler scheduler = Schedulers.cooperative().maxThreads(1).build();

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors pin")
  void synchronizedBlocks() throws Exception {
    Callable<Boolean> enter =
        () -> {
          synchronized (monitor) {
            return true;
          }
        };
    scheduler.run(
        () -> {
          Task<Boolean> contender;
          synchronized (monitor) {
            contender = startAndLetPark(enter);
          }
          assertTrue(contender.await());
        });
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors pin")
  void objectWait() throws Exception {
    Callable<Boolean> await =
        () -> {
          synchronized (monitor) {
            while (!notified) {
              monitor.wait();
            }
            return true;
          }
        };
    Body signal =
        () -> {
          synchronized (monitor) {
            notified = true;
            monitor.notifyAll();
          }
        };
    assertTrue(parksUntil(await, signal));
  }

  @Test
  void reentrantLock() throws Exception {
    ReentrantLock lock = new ReentrantLock();
    Callable<Boolean> acquire = () -> lock.tryLock(1, TimeUnit.DAYS);
    scheduler.run(
        () -> {
          Task<Boolean> contender;
          lock.lock();
          try {
            contender = startAndLetPark(acquire);
          } finally {
            lock.unlock();
          }
          assertTrue(contender.await());
        });
  }

  @Test
  void blockingQueue() throws Exception {
    BlockingQueue<String> queue = new SynchronousQueue<>();
    assertEquals("item", parksUntil(queue::take, () -> queue.put("item")));
  }

  @Test
  void completableFuture() throws Exception {
    CompletableFuture<String> future = new CompletableFuture<>();
    assertEquals("done", parksUntil(future::get, () -> future.complete("done")));
  }

  @Test
  void sockets() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket();
        Socket accepted =
            parksUntil(server::accept, () -> client.connect(server.getLocalSocketAddress()))) {
      assertEquals(
          42,
          parksUntil(
              () -> accepted.getInputStream().read(), () -> client.getOutputStream().write(42)));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aHundredSleepsOverlapOnOneP(boolean threadSleep) throws Exception {
    Duration nap = Duration.ofMillis(100);
    Callable<Long> sleep =
        () -> {
          long start = System.nanoTime();
          if (threadSleep) {
            Thread.sleep(nap);
          } else {
            Go.sleep(nap);
          }
          return System.nanoTime() - start;
        };
    long start = System.nanoTime();
    for (Task<Long> slept : Stream.generate(() -> scheduler.async(sleep)).limit(100).toList()) {
      assertTrue(slept.await() >= nap.toNanos());
    }
    assertTrue(System.nanoTime() - start < nap.multipliedBy(100).toNanos());
  }

  @Test
  void aStrayUnparkDoesNotEndASleep() throws Exception {
    scheduler.run(
        () -> {
          long start = System.nanoTime();
          LockSupport.unpark(Thread.currentThread());
          Go.sleep(Duration.ofMillis(10));
          assertTrue(System.nanoTime() - start >= 10_000_000);
        });
  }

  @Test
  void threadLocalsAndScopedValuesFollowAGoroutineBetweenPs() throws Exception {
    try (Scheduler wide = Scheduler.builder().maxProcs(4).build()) {
      List<Task<Integer>> tasks =
          IntStream.range(0, 200).mapToObj(i -> wide.async(() -> roamWith(i))).toList();
      for (int i = 0; i < tasks.size(); i++) {
        assertEquals(2 * i, tasks.get(i).await());
      }
    }
  }

  private int roamWith(int value) throws Exception {
    FutureTask<Integer> result = new FutureTask<>(this::roam);
    ScopedValue.where(SCOPED, value).run(result);
    return result.get();
  }

  private int roam() throws InterruptedException {
    LOCAL.set(SCOPED.get());
    Go.gosched();
    Thread.sleep(1);
    Go.sleep(Duration.ofMillis(1));
    return LOCAL.get() + SCOPED.get();
  }

  @Test
  void virtualThreadsStartedByAGoroutineAreNotOursAndOutliveAClose() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket()) {
      FutureTask<Scheduler> foreign =
          new FutureTask<>(
              () -> {
                assertNotSame(scheduler, Go.scheduler());
                server.accept().close();
                Thread.sleep(1);
                synchronized (monitor) {
                  do {
                    monitor.wait(1);
                  } while (!client.isConnected());
                }
                Go.gosched();
                assertThrows(IllegalStateException.class, Go::exit);
                return Go.scheduler();
              });
      Thread thread = scheduler.call(() -> Thread.startVirtualThread(foreign));
      Await.until(() -> thread.getState() != Thread.State.RUNNABLE);
      assertEquals(0, scheduler.numGoroutine());
      scheduler.close();
      client.connect(server.getLocalSocketAddress());
      assertSame(Go.scheduler(), foreign.get());
    }
  }

  private <T> T parksUntil(Callable<T> wait, Body release) throws InterruptedException {
    return scheduler.call(
        () -> {
          Task<T> waiter = startAndLetPark(wait);
          release.execute();
          return waiter.await();
        });
  }

  /** With one thread, the caller runs again only once the new goroutine has unmounted. */
  private static <T> Task<T> startAndLetPark(Callable<T> wait) throws InterruptedException {
    CountDownLatch started = new CountDownLatch(1);
    Task<T> waiter =
        Go.async(
            () -> {
              started.countDown();
              return wait.call();
            });
    started.await();
    assertFalse(waiter.isDone());
    return waiter;
  }
}
