package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.testing.Await;
import io.gmp.testing.Logged;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both ways to close a scheduler. */
final class CloseTest {
  private static final Duration FOREVER = Duration.ofDays(1);

  @AutoClose private final Logged logged = new Logged();

  @AutoClose
  private final Scheduler scheduler = Scheduler.builder().name("closing").maxProcs(2).build();

  @Test
  void closeCancelsEveryGoroutineQuietlyAndWaitsForThem() {
    AtomicInteger unwound = new AtomicInteger();
    for (int i = 0; i < 1_000; i++) {
      scheduler.spawn(
          () -> {
            try {
              Go.sleep(FOREVER);
            } finally {
              unwound.incrementAndGet();
            }
          });
    }
    scheduler.close();
    assertEquals(1_000, unwound.get());
    assertEquals(0, scheduler.numGoroutine());
    assertEquals(List.of(), logged.errors());
  }

  @Test
  void noThreadOutlivesAClose() throws Exception {
    Thread stack = scheduler.call(Thread::currentThread);
    List<Thread> threads =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("closing-"))
            .toList();
    assertTrue(threads.size() >= 2 && threads.stream().allMatch(Thread::isDaemon));
    scheduler.close();
    assertEquals(List.of(), threads.stream().filter(Thread::isAlive).toList());
    assertFalse(stack.isAlive());
  }

  @Test
  void aSpawnAfterCloseIsRejected() throws Exception {
    scheduler.close();
    scheduler.close();
    assertTrue(scheduler.close(Duration.ZERO));
    Exception rejection =
        assertThrows(RejectedExecutionException.class, () -> scheduler.spawn(() -> {}));
    assertEquals("scheduler \"closing\" is closed", rejection.getMessage());
    Callable<?> withInheritableLocal =
        () -> {
          new InheritableThreadLocal<String>().set("takes another path");
          return scheduler.call(() -> 1);
        };
    assertThrows(RejectedExecutionException.class, Go.async(withInheritableLocal)::await);
    assertEquals(0, scheduler.numGoroutine());
  }

  @Test
  void aGoroutineMayStillSpawnWhileClosingAndItsChildIsCancelled() {
    AtomicBoolean childInterrupted = new AtomicBoolean();
    scheduler.spawn(
        () -> {
          try {
            Go.sleep(FOREVER);
          } finally {
            Go.spawn(() -> childInterrupted.set(Thread.interrupted()));
          }
        });
    scheduler.close();
    assertTrue(childInterrupted.get());
  }

  @Test
  void anInterruptDoesNotCutCloseShort() {
    Goroutine slow =
        scheduler.spawn(
            () -> {
              assertThrows(InterruptedException.class, () -> Go.sleep(FOREVER));
              Go.sleep(Duration.ofMillis(20));
            });
    Thread.currentThread().interrupt();
    scheduler.close();
    assertTrue(Thread.interrupted());
    assertEquals(Goroutine.State.DEAD, slow.state());
  }

  @Test
  void withinTheGraceNobodyIsCancelled() throws Exception {
    Task<Integer> task =
        scheduler.async(
            () -> {
              Go.sleep(Duration.ofMillis(20));
              return Go.async(() -> Thread.interrupted() ? -1 : 7).await();
            });
    assertTrue(scheduler.close(FOREVER));
    assertEquals(7, task.resultNow());
  }

  @Test
  void afterTheGraceTheRestAreCancelledButNotAwaited() throws Exception {
    Semaphore release = new Semaphore(0);
    Task<Boolean> stubborn =
        scheduler.async(
            () -> {
              release.acquireUninterruptibly();
              return Thread.interrupted();
            });
    boolean noneLeft = scheduler.close(Duration.ofMillis(5));
    release.release();
    assertFalse(noneLeft);
    assertTrue(stubborn.await());
    assertTrue(scheduler.close(FOREVER));
  }

  @Test
  void anInterruptedGraceCancelsTheRest() throws Exception {
    Goroutine sleeper = scheduler.spawn(() -> Go.sleep(FOREVER));
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, () -> scheduler.close(FOREVER));
    sleeper.join();
  }

  @Test
  void aGoroutineCanOwnAndCloseAnotherScheduler() throws Exception {
    Callable<Goroutine> own =
        () -> {
          try (Scheduler inner = Scheduler.builder().build()) {
            return inner.spawn(() -> Go.sleep(FOREVER));
          }
        };
    assertEquals(Goroutine.State.DEAD, scheduler.call(own).state());
  }

  @Test
  void closeNoticesALastGoroutineWhoseThreadEndsWithIt() throws Exception {
    for (int round = 0; round < 3; round++) {
      Scheduler closing = Scheduler.builder().maxProcs(1).build();
      closing.spawn(
          () -> {
            Go.lockOSThread();
            Go.sleep(Duration.ofMillis(120)); // Lets sysmon fall asleep.
          });
      long start = System.nanoTime();
      assertTrue(closing.close(FOREVER));
      // Far sooner than sysmon would wake by itself.
      assertTrue(System.nanoTime() - start < Duration.ofSeconds(30).toNanos());
    }
  }

  /** With an inheritable thread local, a spawn makes its thread before it is counted. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everySpawnThatRacesACloseIsRejectedOrRunsOnce(boolean inherits) throws Exception {
    ThreadLocal<String> local = inherits ? new InheritableThreadLocal<>() : new ThreadLocal<>();
    for (int round = 0; round < 30; round++) {
      Scheduler closing = Scheduler.builder().maxProcs(1 + round % 3).build();
      AtomicInteger ran = new AtomicInteger();
      AtomicBoolean closed = new AtomicBoolean();
      Callable<Integer> spawnUntilClosed =
          () -> {
            local.set("value");
            int accepted = 0;
            while (accepted < 2_000 && !closed.get()) {
              try {
                closing.spawn(ran::incrementAndGet);
                accepted++;
              } catch (RejectedExecutionException expected) {
                // Goes on, to race the end of the engine too.
              }
            }
            return accepted;
          };
      Task<Integer> first = scheduler.async(spawnUntilClosed);
      Task<Integer> second = scheduler.async(spawnUntilClosed);
      Await.until(() -> ran.get() > 0);
      closing.close();
      int ranAtClose = ran.get();
      closed.set(true);
      assertEquals(first.await() + second.await(), ranAtClose);
    }
  }
}
