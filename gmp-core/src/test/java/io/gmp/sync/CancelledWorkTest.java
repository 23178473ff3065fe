package io.gmp.sync;

import static io.gmp.sync.Goroutines.onOneP;
import static io.gmp.sync.Goroutines.park;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.context.CancelContext;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.sync.Goroutines.Blocked;
import io.gmp.testing.Await;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** One caller's cancel hides no failure, and reaches no other caller. */
class CancelledWorkTest {
  private final CancelContext context = Context.background().withCancel();
  private final IOException rollback = new IOException("rollback failed");
  private final IllegalStateException failure = new IllegalStateException("no config");

  private void transaction() throws IOException {
    try {
      Go.sleep(Duration.ofDays(1));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw rollback;
    }
  }

  private String fail() {
    throw failure;
  }

  private static List<Throwable> suppressed(Throwable thrown) {
    return List.of(thrown.getSuppressed());
  }

  /** Follows suppressed exceptions and wrappers down to the failures that they carry. */
  private static List<Throwable> rootsOf(Throwable thrown) {
    if (thrown instanceof CompletionException) {
      return rootsOf(thrown.getCause());
    }
    return suppressed(thrown).isEmpty()
        ? List.of(thrown)
        : suppressed(thrown).stream().flatMap(each -> rootsOf(each).stream()).toList();
  }

  @Test
  void aCallCarriesAFailureThatFollowsItsDeadlineThroughEnclosingCalls() {
    var timed = context.withTimeout(Duration.ofMillis(200), failure);
    var thrown =
        assertThrows(
            DeadlineExceededException.class,
            () -> timed.run(() -> timed.withCancel().run(this::transaction)));
    // The outer call's interrupt may come before the inner context has ended, or after.
    assertEquals(List.of(rollback), rootsOf(thrown));
    assertSame(failure, thrown.getCause());
    assertEquals(List.of(), suppressed(timed.err()));
  }

  @Test
  void aCallCarriesAFailureThatItsInterruptionSuppressed() {
    Context.Action<Exception> closesBadly =
        () -> {
          context.cancel();
          closingBadly(() -> Go.sleep(Duration.ofDays(1)));
        };
    var thrown = assertThrows(CancellationException.class, () -> context.run(closesBadly));
    assertNotSame(context.err(), thrown);
    assertEquals(context.err().getMessage(), thrown.getMessage());
    assertEquals("close", suppressed(suppressed(thrown).getFirst()).getFirst().getMessage());
  }

  @Test
  void aCallThatWasOnlyInterruptedThrowsTheErrorItself() {
    Context.Action<Exception> sleeps =
        () -> {
          context.cancel();
          Go.sleep(Duration.ofDays(1));
        };
    var thrown = assertThrows(CancellationException.class, () -> context.run(sleeps));
    assertSame(context.err(), thrown);
  }

  @Test
  void aGroupCarriesAFailureThatFollowsItsParentsEnd() throws InterruptedException {
    try (var group = ErrGroup.of(context)) {
      group.spawn(this::transaction);
      group.spawn(() -> Go.sleep(Duration.ofDays(1)));
      context.cancel();
      var thrown = assertThrows(CancellationException.class, group::await);
      assertEquals(List.of(rollback), suppressed(thrown));
      assertEquals(List.of(), suppressed(context.err()));
    }
  }

  @Test
  void aGroupCarriesAtMostAHundredFailuresThatFollowTheFirst() throws InterruptedException {
    try (var group = ErrGroup.of(context)) {
      for (int i = 0; i < 150; i++) {
        group.spawn(this::transaction);
      }
      group.spawn(this::fail);
      assertSame(failure, assertThrows(IllegalStateException.class, group::await));
      assertEquals(100, failure.getSuppressed().length);
    }
  }

  @Test
  void parallelKeepsAFailureThatFollowsASharedError() throws InterruptedException {
    context.cancel();
    var bothRun = new CyclicBarrier(2);
    var firstFails = new CountDownLatch(1);
    try (var scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
      Body call =
          () ->
              Parallel.map(
                  List.of(0, 1),
                  2,
                  index -> {
                    bothRun.await();
                    if (index == 0) {
                      firstFails.countDown();
                      throw context.err();
                    }
                    firstFails.await();
                    throw rollback;
                  });
      var thrown = assertThrows(CancellationException.class, () -> scheduler.run(call));
      assertEquals(List.of(rollback), suppressed(thrown));
      assertEquals(List.of(), suppressed(context.err()));
    }
  }

  @Test
  void anOwnerAndAMemberMayThrowTheSameObject() {
    Task<String> config = Go.async(this::fail);
    context.cancel();
    assertSame(failure, thrownWithAMember(config::await));
    assertSame(context.err(), thrownWithAMember(() -> context.run(() -> {})));
  }

  @Test
  void closeThrowsAsItIsAFailureThatTheOwnerHadOnlyBeforeTheGroup() throws InterruptedException {
    assertThrows(IllegalStateException.class, Go.async(this::fail)::await);
    var group = ErrGroup.of(context);
    group.spawn(this::fail);
    Await.until(group.context()::isDone);
    assertSame(failure, group.context().cause());
    assertSame(failure, assertThrows(IllegalStateException.class, group::close));
  }

  private static Throwable thrownWithAMember(Body body) {
    return assertThrows(
        RuntimeException.class,
        () -> {
          try (var group = ErrGroup.of(Context.background())) {
            group.spawn(body);
            Await.until(group.context()::isDone);
            body.execute();
          }
        });
  }

  @SuppressWarnings("try")
  private static void closingBadly(Body body) throws Exception {
    try (AutoCloseable resource =
        () -> {
          throw new IOException("close");
        }) {
      body.execute();
    }
  }

  /** Returns how many exceptions the last of many requests finds on what {@code body} throws. */
  private static int gathered(Body body) {
    int count = 0;
    for (int i = 0; i < 10; i++) {
      count = assertThrows(Exception.class, () -> closingBadly(body)).getSuppressed().length;
    }
    return count;
  }

  @Test
  void aContextsErrorGathersNothing() {
    context.cancel();
    assertEquals(0, gathered(() -> context.run(() -> {})));
  }

  @Test
  void aLazyValuesFailureKeepsItsOwnAndGathersNothing() throws IOException {
    failure.addSuppressed(rollback);
    Supplier<String> value = Once.value(this::fail);
    gathered(() -> assertEquals("", value.get()));
    assertEquals(List.of(rollback), suppressed(failure));
    var bytes = new ByteArrayOutputStream();
    new ObjectOutputStream(bytes).writeObject(failure);
    assertEquals(-1, bytes.toString(StandardCharsets.ISO_8859_1).indexOf("Suppression"));
  }

  @Test
  void aTasksFailureGathersNothingAfterItsFirstAwait() {
    assertEquals(1, gathered(Go.async(this::fail)::await));
  }

  @Test
  void aFlightsFailureGathersNothingIfItIsShared() throws InterruptedException {
    var flights = new SingleFlight<String, String>();
    var release = new CountDownLatch(1);
    Body request =
        () ->
            flights.call(
                "key",
                () -> {
                  release.await();
                  return fail();
                });
    List<Blocked> requests =
        List.of(park(() -> closingBadly(request)), park(() -> closingBadly(request)));
    release.countDown();
    for (Blocked each : requests) {
      assertSame(failure, each.end());
    }
    assertEquals(List.of(), suppressed(failure));
  }

  @Test
  void permitsReleasedAfterACancelGoToTheNextWaiter() throws InterruptedException {
    onOneP(
        () -> {
          var semaphore = new WeightedSemaphore(1);
          semaphore.acquire(1);
          Blocked cancelled = park(() -> context.run(() -> semaphore.acquire(1)));
          Blocked next = park(() -> semaphore.acquire(1));
          context.cancel();
          semaphore.release(1);
          assertInstanceOf(CancellationException.class, cancelled.end());
          next.succeeds();
        });
  }
}
