package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.testing.Logged;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What escapes a spawned body, and the exits that are quiet. */
final class PanicTest {
  private record Panic(Goroutine goroutine, Throwable failure) {}

  private final List<Panic> panics = new CopyOnWriteArrayList<>();
  private final IOException failure = new IOException("boom");
  private final Body fail =
      () -> {
        throw failure;
      };

  @AutoClose
  private final Scheduler scheduler =
      Schedulers.cooperative()
          .maxStack(1 << 20)
          .onPanic((g, t) -> panics.add(new Panic(g, t)))
          .build();

  @Test
  void theHandlerGetsTheGoroutineAndTheVeryFailureBeforeJoinReturns() throws Exception {
    Goroutine goroutine = scheduler.spawn(fail);
    goroutine.join();
    assertEquals(List.of(new Panic(goroutine, failure)), panics);
    assertEquals(1, scheduler.call(() -> 1));
  }

  @Test
  void byDefaultAPanicIsLoggedWithTheGoroutinesIdentity() throws Exception {
    try (Logged logged = new Logged();
        Scheduler plain = Scheduler.builder().name("shop").build()) {
      Goroutine goroutine = plain.spawn("till\n{0}", fail);
      goroutine.join();
      assertEquals(
          List.of("panic in goroutine " + goroutine.id() + " \"till\\n{0}\" of scheduler \"shop\""),
          logged.errors().stream().map(LogRecord::getMessage).toList());
      assertSame(failure, logged.errors().getFirst().getThrown());
    }
  }

  @Test
  void withoutAHandlerAPanicGoesToTheThreadsOrElseTheDefaultUncaughtExceptionHandler()
      throws Exception {
    List<String> heard = new CopyOnWriteArrayList<>();
    Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, t) -> heard.add("default " + t.getMessage()));
    try (Logged logged = new Logged();
        Scheduler plain = Scheduler.builder().build()) {
      plain.spawn(fail).join();
      try (var executor = plain.newExecutor()) {
        executor.execute(fail);
      }
      Thread dedicated = plain.threadFactory().newThread(fail);
      dedicated.start();
      dedicated.join();
      plain
          .spawn(
              () -> {
                Thread.currentThread().setUncaughtExceptionHandler((thread, t) -> heard.add("own"));
                fail.execute();
              })
          .join();
      scheduler.spawn(fail).join();
      assertEquals(List.of("default boom", "default boom", "default boom", "own"), heard);
      assertEquals(List.of(), logged.errors());
      assertEquals(1, panics.size());
    } finally {
      Thread.setDefaultUncaughtExceptionHandler(before);
    }
  }

  @Test
  void aFailureAfterACancelIsLoggedForDebugging() throws Exception {
    Logger logger = Logger.getLogger("io.gmp");
    logger.setLevel(Level.FINE);
    try (Logged logged = new Logged()) {
      afterCancel(() -> Go.sleep(Duration.ofDays(1)));
      afterCancel(fail);
      assertEquals(
          List.of(failure),
          logged.records().stream()
              .filter(record -> record.getLevel().equals(Level.FINE))
              .map(LogRecord::getThrown)
              .toList());
    } finally {
      logger.setLevel(null);
    }
  }

  @Test
  void aHandlerThatFailsLosesNeitherFailure() throws Exception {
    Error second = new LinkageError();
    PanicHandler broken =
        (unused, unused2) -> {
          throw second;
        };
    try (Logged logged = new Logged();
        Scheduler careless = Scheduler.builder().onPanic(broken).build()) {
      careless.spawn(fail).join();
      assertEquals(
          List.of(failure, second), logged.errors().stream().map(LogRecord::getThrown).toList());
      assertEquals(1, careless.call(() -> 1));
    }
  }

  @Test
  void aHandlerRunsInTheGoroutineAndMayBlock() throws Exception {
    CompletableFuture<Boolean> virtual = new CompletableFuture<>();
    PanicHandler waits =
        (unused, unused2) -> {
          Body waitForAnother = () -> Go.spawn(() -> {}).join();
          waitForAnother.run();
          virtual.complete(Thread.currentThread().isVirtual());
        };
    try (Scheduler patient = Schedulers.cooperative().onPanic(waits).build()) {
      patient.spawn(fail);
      assertTrue(virtual.get());
    }
  }

  @Test
  void exitRunsFinallyBlocksAndIsQuiet() throws Exception {
    List<String> events = new ArrayList<>();
    Body body =
        () -> {
          try {
            Go.exit();
            events.add("went on");
          } catch (RuntimeException e) {
            events.add("caught");
          } finally {
            events.add("finally");
          }
        };
    scheduler.spawn(body).join();
    assertEquals(List.of("finally"), events);
    assertEquals(List.of(), panics);
  }

  @Test
  void afterACancelAnInterruptOrAnExceptionWithTheFlagSetIsQuiet() throws Exception {
    afterCancel(() -> Go.sleep(Duration.ofDays(1)));
    afterCancel(fail);
    assertEquals(List.of(), panics);
  }

  @Test
  void afterACancelAnErrorOrAnExceptionWithTheFlagClearIsAPanic() throws Exception {
    afterCancel(
        () -> {
          throw new LinkageError();
        });
    afterCancel(
        () -> {
          Thread.interrupted();
          throw failure;
        });
    assertEquals(List.of(LinkageError.class, IOException.class), kinds());
  }

  @Test
  void anInterruptWithoutACancelIsAPanic() throws Exception {
    Body body =
        () -> {
          Thread.currentThread().interrupt();
          Go.sleep(Duration.ofDays(1));
        };
    scheduler.spawn(body).join();
    assertEquals(List.of(InterruptedException.class), kinds());
  }

  @Test
  void aStackOverflowIsAnOrdinaryPanic() throws Exception {
    scheduler.spawn(() -> recurse(Integer.MAX_VALUE)).join();
    assertEquals(List.of(StackOverflowError.class), kinds());
    assertEquals(1, scheduler.call(() -> 1));
  }

  private static int recurse(int depth) {
    return depth == 0 ? 0 : 1 + recurse(depth - 1);
  }

  /** Runs {@code ending} in a goroutine that has been cancelled, with its flag still set. */
  private void afterCancel(Body ending) throws InterruptedException {
    Semaphore cancelled = new Semaphore(0);
    Goroutine goroutine =
        scheduler.spawn(
            () -> {
              cancelled.acquireUninterruptibly();
              ending.execute();
            });
    goroutine.cancel();
    cancelled.release();
    goroutine.join();
  }

  private List<?> kinds() {
    return panics.stream().map(panic -> panic.failure().getClass()).toList();
  }
}
