package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.testing.Libc;
import io.gmp.testing.Logged;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code lockOSThread}, judged by what the OS says. */
@EnabledOnOs(OS.LINUX)
final class ThreadLockTest {
  private static final Duration NAP = Duration.ofMillis(1);

  @AutoClose private final Scheduler scheduler = Schedulers.cooperative().build();

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aLockedGoroutineKeepsItsThreadToItselfThroughEveryWait(int procs) throws Exception {
    scheduler.maxProcs(procs);
    List<Body> waits =
        List.of(
            Go::gosched,
            () -> Go.sleep(NAP),
            () -> Thread.sleep(NAP),
            () -> Go.blocking(() -> 0),
            () -> Go.spawn(() -> Go.sleep(NAP)).join(),
            () -> Go.maxProcs(Go.maxProcs() % 3 + 1));
    scheduler.run(
        () -> {
          Go.lockOSThread();
          int own = Libc.gettid();
          for (int round = 0; round < 10; round++) {
            for (Body wait : waits) {
              Task<Integer> child = Go.async(Libc::gettid);
              wait.execute();
              assertEquals(own, Libc.gettid());
              assertNotEquals(own, child.await());
            }
          }
          Go.unlockOSThread();
        });
  }

  @Test
  void locksNestAndASurplusUnlockDoesNothing() throws Exception {
    scheduler.run(
        () -> {
          Go.unlockOSThread();
          Go.lockOSThread();
          Go.lockOSThread();
          Go.unlockOSThread();
          int own = Libc.gettid();
          assertNotEquals(own, Go.async(Libc::gettid).await());
          Go.unlockOSThread();
          Go.unlockOSThread();
          // Now it unmounts when it waits, so its thread goes on to the child.
          while (Libc.gettid() != Go.async(Libc::gettid).await()) {
            Go.sleep(NAP);
          }
          Go.lockOSThread();
          assertNotEquals(Libc.gettid(), Go.async(Libc::gettid).await());
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"return", "exit", "throw"})
  void theThreadEndsWithAGoroutineThatEndsLocked(String ending) throws Exception {
    CompletableFuture<Integer> tid = new CompletableFuture<>();
    Task<?> task =
        scheduler.async(
            () -> {
              Go.lockOSThread();
              tid.complete(Libc.gettid());
              if (ending.equals("exit")) {
                Go.exit();
              } else if (ending.equals("throw")) {
                throw new IOException();
              }
              return null;
            });
    Path thread = Path.of("/proc/self/task/" + tid.get());
    Await.until(() -> task.isDone() && !Files.exists(thread));
    assertNotEquals(tid.get(), scheduler.call(Libc::gettid));
  }

  @Test
  void theThreadServesOthersAfterAnUnlock() throws Exception {
    try (Logged unused = new Logged();
        Scheduler oneThread = Schedulers.cooperative().maxThreads(1).build()) {
      int tid =
          oneThread.call(
              () -> {
                Go.lockOSThread();
                Go.unlockOSThread();
                return Libc.gettid();
              });
      assertEquals(tid, oneThread.call(() -> Go.async(Libc::gettid).await()));
    }
  }

  @Test
  void lockedHogsArePreemptedWithoutChangingThreads() throws Exception {
    try (Scheduler sliced = Scheduler.builder().maxProcs(1).maxOverrun(0).timeSlice(NAP).build();
        Hogs hogs = new Hogs()) {
      Callable<Integer> hog =
          () -> {
            Go.lockOSThread();
            int own = Libc.gettid();
            hogs.repeat(() -> assertEquals(own, Libc.gettid()));
            return own;
          };
      List<Task<Integer>> tasks = List.of(sliced.async(hog), sliced.async(hog));
      P p = Schedulers.engine(sliced).procs.inUse()[0];
      Await.until(() -> hogs.started() == 2 && p.preemptions >= 10);
      hogs.stop();
      assertNotEquals(tasks.get(0).await(), tasks.get(1).await());
    }
  }

  @Test
  void aLockedYieldKeepsTheInterruptFlag() throws Exception {
    scheduler.run(
        () -> {
          Go.lockOSThread();
          Thread.currentThread().interrupt();
          Go.gosched();
          assertTrue(Thread.interrupted());
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void lockedGoroutinesThatHoldEveryThreadStillFinish(int threads) throws Exception {
    try (Logged unused = new Logged();
        Scheduler full = Schedulers.cooperative().maxThreads(threads).build()) {
      Callable<Boolean> yields =
          () -> {
            Go.lockOSThread();
            int own = Libc.gettid();
            for (int i = 0; i < 3; i++) {
              Go.gosched();
              Go.sleep(NAP);
            }
            return own == Libc.gettid();
          };
      for (Task<Boolean> task : Stream.generate(() -> full.async(yields)).limit(5).toList()) {
        assertTrue(task.await());
      }
    }
  }
}
