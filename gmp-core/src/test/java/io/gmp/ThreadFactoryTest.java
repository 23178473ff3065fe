package io.gmp;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.testing.Await;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ThreadFactoryTest {
  private final Queue<Throwable> panics = new ConcurrentLinkedQueue<>();
  private final Queue<Object> seen = new ConcurrentLinkedQueue<>();
  private final Scheduler scheduler =
      Scheduler.builder().maxProcs(2).onPanic((unused, failure) -> panics.add(failure)).build();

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
    thread.setUncaughtExceptionHandler((unused, e) -> seen.add(e));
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

  @Test
  void itAnswersEveryMethodAsAVirtualThreadDoes() throws Exception {
    assertEquals(lifeOf(Thread.ofVirtual().factory()), lifeOf(scheduler.threadFactory()));
  }

  /** Returns all that a thread says of itself: new, in each kind of wait, and ended. */
  private static List<Object> lifeOf(ThreadFactory factory) throws InterruptedException {
    List<Object> answers = new CopyOnWriteArrayList<>();
    Semaphore proceed = new Semaphore(0);
    Object monitor = new Object();
    Body life =
        () -> {
          answers.add(describe(Thread.currentThread()));
          proceed.acquire();
          proceed.tryAcquire(1, TimeUnit.DAYS);
          synchronized (monitor) {
            answers.add(Thread.holdsLock(monitor));
          }
          Thread.currentThread().interrupt();
          throw new IllegalStateException("the end");
        };
    Thread thread = factory.newThread(life);
    answers.add(describe(thread));
    answers.add(outcomeOf(() -> thread.join(Duration.ZERO)));
    answers.add(outcomeOf(() -> thread.setDaemon(false)));
    thread.setName("renamed");
    thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
    thread.setUncaughtExceptionHandler(
        (failed, t) -> answers.add(describe(failed) + t.getMessage()));
    synchronized (monitor) {
      thread.start();
      for (Thread.State state : List.of(WAITING, TIMED_WAITING, BLOCKED)) {
        Await.until(() -> thread.getState() == state);
        answers.add(describe(thread));
        answers.add(thread.join(Duration.ofMillis(1)));
        answers.add(outcomeOf(thread::start));
        proceed.release();
      }
    }
    thread.join();
    answers.add(describe(thread));
    answers.add(outcomeOf(thread::start));
    return answers;
  }

  private static String describe(Thread thread) {
    ThreadGroup group = thread.getThreadGroup();
    return Arrays.asList(
            thread.getName(),
            thread.getState(),
            thread.isAlive(),
            thread.isVirtual(),
            thread.isDaemon(),
            thread.isInterrupted(),
            thread.getPriority(),
            group,
            thread.getContextClassLoader(),
            thread.getUncaughtExceptionHandler() == null,
            thread.getStackTrace().length > 0)
        .toString();
  }

  private static String outcomeOf(Body call) {
    try {
      call.execute();
      return "returned";
    } catch (Exception e) {
      return e.getClass().getName();
    }
  }
}
