package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.testing.Logged;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** When there can be no more threads, work queues and one warning appears. */
final class ThreadLimitTest {
  @AutoClose private final Logged logged = new Logged();
  private final Semaphore release = new Semaphore(0);
  private final AtomicInteger started = new AtomicInteger();

  private void blockThread() throws Exception {
    started.incrementAndGet();
    Ms.pinned(release::acquire);
  }

  @Test
  void atMaxThreads() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().name("few").maxThreads(3).build()) {
      Engine engine = Schedulers.engine(scheduler);
      for (int round = 0; round < 2; round++) {
        started.set(0);
        List<Goroutine> all =
            Stream.generate(() -> scheduler.spawn(this::blockThread)).limit(10).toList();
        Await.until(() -> started.get() >= 3 && engine.idle.procs() == 1);
        assertEquals(3, started.get());
        assertEquals(3, Ms.of(engine).size());
        release.release(all.size());
        for (Goroutine goroutine : all) {
          goroutine.join();
        }
      }
      LogRecord warning = awaitOnlyWarning("\"few\" reached maxThreads (3)");
      assertTrue(Ms.of(engine).stream().noneMatch(m -> m.threadId() == warning.getLongThreadID()));
    }
  }

  @Test
  void fewerThreadsThanPsStillRunEverything() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().name("one").maxProcs(4).maxThreads(1).build()) {
      scheduler.run(
          () -> {
            WaitGroup group = new WaitGroup();
            for (int i = 0; i < 1_000; i++) {
              group.spawn(() -> Go.sleep(Duration.ofMillis(started.incrementAndGet() % 10)));
            }
            group.await();
          });
      assertEquals(1_000, started.get());
      awaitOnlyWarning("\"one\" reached maxThreads (1)");
    }
  }

  @Test
  void whenTheOsRefusesAThreadWorkWaitsForOneThatIsBusy() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().name("refused").build()) {
      scheduler.spawn(this::blockThread);
      Await.until(() -> started.get() == 1);
      OutOfMemoryError refusal = refuseThreads(scheduler);
      Task<Integer> queued = scheduler.async(() -> 7);
      try {
        assertSame(refusal, awaitOnlyWarning("\"refused\" could not start a thread").getThrown());
      } finally {
        release.release();
      }
      assertEquals(7, queued.await());
      scheduler.run(() -> Go.sleep(Duration.ofMillis(5)));
    }
  }

  @Test
  void whenTheOsRelentsEvenASchedulerWithNoThreadRecovers() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().name("empty").build()) {
      refuseThreads(scheduler);
      Task<Integer> queued = scheduler.async(() -> 7);
      awaitOnlyWarning("\"empty\" could not start a thread");
      boolean ranWithoutAThread = queued.isDone();
      Schedulers.engine(scheduler).threads.starter = null;
      assertFalse(ranWithoutAThread);
      assertEquals(7, queued.await());
      awaitOnlyWarning("\"empty\" could not start a thread");
    }
  }

  @Test
  void aLockedGoroutineCanYieldWhenTheOsRefusesAThreadToDequeueIt() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().name("locked").build()) {
      scheduler.run(
          () -> {
            refuseThreads(scheduler);
            Go.lockOSThread();
            M own = M.current();
            Go.gosched();
            Go.gosched();
            assertSame(own, M.current());
          });
      assertEquals(0, scheduler.numGoroutine());
    }
  }

  @Test
  void atMaxThreadsAHogWithRareSafePointsStillGivesWay() throws Exception {
    try (Scheduler scheduler =
        Scheduler.builder().maxProcs(1).maxThreads(1).timeSlice(Duration.ofMillis(1)).build()) {
      scheduler.run(
          () -> {
            Go.spawn(started::incrementAndGet);
            while (started.get() == 0) {
              Ms.computeUntilRetaken();
              while (Schedulers.engine(scheduler).idle.procs() == 0) {
                Thread.onSpinWait();
              }
              Go.checkpoint();
            }
          });
      assertEquals(1, started.get());
    }
  }

  private static OutOfMemoryError refuseThreads(Scheduler scheduler) {
    OutOfMemoryError refusal = new OutOfMemoryError("unable to create native thread");
    Schedulers.engine(scheduler).threads.starter =
        unused -> {
          throw refusal;
        };
    return refusal;
  }

  /** Ignores other schedulers' warnings, which arrive from another thread and may be late. */
  private LogRecord awaitOnlyWarning(String text) {
    String name = text.substring(0, text.indexOf(' '));
    Supplier<List<LogRecord>> own =
        () -> logged.records().stream().filter(r -> r.getMessage().contains(name)).toList();
    Await.until(() -> !own.get().isEmpty());
    LogRecord warning = own.get().getFirst();
    assertEquals(List.of(warning), own.get());
    assertEquals(Level.WARNING, warning.getLevel());
    assertTrue(warning.getMessage().contains(text), warning.getMessage());
    return warning;
  }
}
