package io.gmp.sync;

import static io.gmp.sync.Goroutines.park;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.context.CancelContext;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.testing.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ErrGroupTest {
  private static final Body FOR_EVER = () -> Go.sleep(Duration.ofDays(1));

  private final CancelContext parent = Context.background().withCancel();

  private static Body throwing(Exception failure) {
    return () -> {
      throw failure;
    };
  }

  @Test
  void awaitJoinsAllAndEndsTheContext() throws InterruptedException {
    var count = new AtomicInteger();
    try (var group = ErrGroup.of(parent)) {
      for (int i = 0; i < 100; i++) {
        group.spawn(() -> group.spawn(count::incrementAndGet));
      }
      group.spawn(Go::exit);
      assertFalse(group.context().isDone());
      group.await();
      assertEquals(100, count.get());
      assertTrue(group.context().isDone());
      assertFalse(parent.isDone());
    }
  }

  @Test
  void theFirstFailureStopsTheRestAndIsThrownOnce() throws InterruptedException {
    var first = new IOException();
    try (var group = ErrGroup.of(parent)) {
      group.spawn(FOR_EVER);
      group.spawn(
          () -> {
            assertThrows(InterruptedException.class, FOR_EVER::execute);
            throw new IllegalStateException("second");
          });
      group.spawn(throwing(first));
      assertSame(first, assertThrows(CompletionException.class, group::await).getCause());
      assertSame(first, group.context().cause());
    }
  }

  @Test
  void closeThrowsAFailureThatNobodyAwaited() throws InterruptedException {
    var failure = new IllegalStateException();
    var group = ErrGroup.of(parent);
    group.spawn(throwing(failure));
    Await.until(group.context()::isDone);
    assertSame(failure, assertThrows(IllegalStateException.class, group::close));
    group.close();
  }

  @Test
  void closeStopsMembersQuietlyAndWaitsThroughAnInterrupt() throws InterruptedException {
    var cleanedUp = new AtomicBoolean();
    try (var group = ErrGroup.of(parent)) {
      group.spawn(
          () -> {
            try {
              FOR_EVER.execute();
            } finally {
              Go.sleep(Duration.ofMillis(2));
              cleanedUp.set(true);
            }
          });
      Thread.currentThread().interrupt();
    }
    assertTrue(Thread.interrupted());
    assertTrue(cleanedUp.get());
  }

  @Test
  void aDeadlineInterruptsMembersAndIsReported() throws InterruptedException {
    try (var timed = parent.withTimeout(Duration.ofMillis(5));
        var group = ErrGroup.of(timed)) {
      group.spawn(FOR_EVER);
      group.spawn(() -> timed.run(() -> Go.sleep(Duration.ofDays(1))));
      assertThrows(DeadlineExceededException.class, group::await);
    }
  }

  @Test
  void aLateMemberRunsInterrupted() throws InterruptedException {
    parent.cancel();
    var interrupted = new AtomicBoolean();
    var group = ErrGroup.of(parent);
    group.spawn(() -> interrupted.set(Thread.interrupted()));
    group.await();
    assertTrue(interrupted.get());
  }

  @Test
  void theLimitHolds() throws InterruptedException {
    var active = new AtomicInteger();
    var group = ErrGroup.of(parent, 3);
    for (int i = 0; i < 1_000; i++) {
      group.spawn(
          () -> {
            assertTrue(active.incrementAndGet() <= 3);
            Go.gosched();
            active.decrementAndGet();
          });
    }
    group.await();
  }

  @Test
  void aFullGroupRefusesOrBlocks() throws InterruptedException {
    assertFalse(ErrGroup.of(parent, 0).trySpawn(() -> {}));
    var group = ErrGroup.of(parent, 1);
    assertTrue(group.trySpawn(FOR_EVER));
    assertFalse(group.trySpawn(() -> {}));
    assertInstanceOf(InterruptedException.class, park(() -> group.spawn(() -> {})).interrupt());
    group.close();
    assertTrue(group.trySpawn(() -> {}));
  }

  @Test
  void aFailedSpawnGivesItsSlotBack() throws InterruptedException {
    var refuse = new AtomicBoolean();
    var builder = Scheduler.builder().propagate(body -> refuse.getAndSet(false) ? null : body);
    try (var scheduler = builder.build()) {
      scheduler.run(
          () -> {
            var group = ErrGroup.of(parent, 1);
            refuse.set(true);
            assertThrows(NullPointerException.class, () -> group.spawn(() -> {}));
            assertTrue(group.trySpawn(() -> {}));
            group.await();
          });
    }
  }
}
