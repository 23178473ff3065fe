package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.testing.Await;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ThreadFactoryTest {
  private final Queue<Throwable> panics = new ConcurrentLinkedQueue<>();
  private final Queue<Object> seen = new ConcurrentLinkedQueue<>();
  private final Scheduler scheduler =
      Scheduler.builder().maxProcs(2).onPanic((_, failure) -> panics.add(failure)).build();

  @AfterEach
  void close() {
    scheduler.close();
  }

  private Thread newThread(Body body) {
    return scheduler.threadFactory().newThread(body);
  }

  private static void runToEnd(Thread thread) throws InterruptedException {
    thread.start();
    thread.join();
  }

  private void awaitInterrupt() {
    try {
      new CountDownLatch(1).await();
    } catch (InterruptedException e) {
      seen.add("interrupted");
    }
  }

  @Test
  void theTaskRunsOnThatVeryThreadAndScheduler() throws Exception {
    Thread thread =
        newThread(
            () -> {
              Thread self = Thread.currentThread();
              seen.addAll(List.of(self, self.getName(), Go.scheduler()));
            });
    thread.setName("worker");
    runToEnd(thread);
    assertEquals(List.of(thread, "worker", scheduler), List.copyOf(seen));
    assertEquals(Thread.State.TERMINATED, thread.getState());
    assertThrows(IllegalThreadStateException.class, thread::start);
  }

  @Test
  void itCountsAsAGoroutineFromStartToEnd() throws Exception {
    Thread thread = newThread(this::awaitInterrupt);
    assertEquals(Thread.State.NEW, thread.getState());
    assertEquals(0, scheduler.numGoroutine());
    thread.start();
    assertEquals(1, scheduler.numGoroutine());
    Await.until(() -> thread.getState() == Thread.State.WAITING);
    thread.interrupt();
    thread.join();
    assertEquals(List.of("interrupted"), List.copyOf(seen));
    assertEquals(0, scheduler.numGoroutine());
  }

  @Test
  void anInterruptBeforeTheStartIsKept() throws Exception {
    Thread thread = newThread(this::awaitInterrupt);
    thread.interrupt();
    runToEnd(thread);
    assertEquals(List.of("interrupted"), List.copyOf(seen));
  }

  @Test
  void itInheritsFromItsCreator() throws Exception {
    var local = new InheritableThreadLocal<String>();
    local.set("at creation");
    Thread thread = newThread(() -> seen.add(local.get()));
    local.remove();
    runToEnd(thread);
    assertEquals(List.of("at creation"), List.copyOf(seen));
  }

  @Test
  void aFailureGoesToTheThreadsOwnHandlerOrElseIsAPanic() throws Exception {
    var failure = new IllegalStateException();
    Body failing =
        () -> {
          throw failure;
        };
    Thread handled = newThread(failing);
    handled.setUncaughtExceptionHandler((thread, e) -> seen.addAll(List.of(thread, e)));
    runToEnd(handled);
    assertEquals(List.of(handled, failure), List.copyOf(seen));
    assertTrue(panics.isEmpty());
    runToEnd(newThread(failing));
    assertEquals(List.of(failure), List.copyOf(panics));
  }

  @Test
  void exitIsQuiet() throws Exception {
    Thread thread = newThread(Go::exit);
    thread.setUncaughtExceptionHandler((_, e) -> seen.add(e));
    runToEnd(thread);
    assertTrue(seen.isEmpty() && panics.isEmpty());
  }

  @Test
  void closeInterruptsStartedThreadsAndRefusesTheRest() throws Exception {
    Thread started = newThread(this::awaitInterrupt);
    Thread unstarted = newThread(() -> seen.add("ran"));
    started.start();
    scheduler.close();
    assertFalse(started.isAlive());
    assertThrows(RejectedExecutionException.class, unstarted::start);
    unstarted.join();
    assertEquals(List.of("interrupted"), List.copyOf(seen));
  }

  @Test
  void theJdksPoolsRunOnIt() throws Exception {
    try (var pool = Executors.newScheduledThreadPool(2, scheduler.threadFactory())) {
      assertSame(scheduler, pool.schedule(Go::scheduler, 1, TimeUnit.MILLISECONDS).get());
    }
  }

  @Test
  void aNullTaskIsRefused() {
    assertThrows(NullPointerException.class, () -> newThread(null));
  }
}
