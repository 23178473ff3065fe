package io.gmp.context;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.chan.Received;
import io.gmp.testing.Await;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ContextTest {
  private static final Context.Key<String> USER = Context.Key.of("user");
  private static final Duration HOUR = Duration.ofHours(1);

  private final CancelContext root = Context.background().withCancel();
  private final IOException cause = new IOException();

  @Test
  void backgroundNeverEnds() {
    for (var context : List.of(Context.background(), root.withTimeout(HOUR).withoutCancel())) {
      root.cancel();
      assertFalse(context.isDone());
      assertNull(context.err());
      assertNull(context.cause());
      assertNull(context.deadline());
      assertNull(context.value(USER));
      assertInstanceOf(Received.Empty.class, context.done().tryReceive());
    }
  }

  @Test
  void cancelWakesWaitersAndFixesTheError() throws InterruptedException {
    var child = root.withValue(USER, "ann").withCancel();
    var waiter = Go.spawn(() -> child.done().receive());
    Await.parked(waiter);
    root.cancel();
    waiter.join();
    root.cancel(cause);
    assertEquals("context canceled", child.err().getMessage());
    assertSame(root.err(), child.err());
    assertSame(child.err(), child.cause());
    assertSame(child.done(), child.done());
    assertFalse(child.done() instanceof Chan<?>);
  }

  @Test
  void aDeadlineEndsTheSubtreeWithItsCause() throws InterruptedException {
    long start = System.nanoTime();
    var timed = root.withTimeout(Duration.ofMillis(5), cause);
    var child = timed.withTimeout(HOUR, new IOException("too late to matter"));
    assertEquals(timed.deadline(), child.deadline());
    child.done().receive();
    assertTrue(System.nanoTime() - start >= 5_000_000);
    assertInstanceOf(DeadlineExceededException.class, child.err());
    assertSame(cause, child.cause());
    assertSame(cause, child.err().getCause());
    assertFalse(root.isDone());
  }

  @Test
  void aChildMayExpireBeforeItsParent() throws InterruptedException {
    try (var parent = root.withTimeout(HOUR)) {
      Instant soon = Instant.now().plusMillis(2);
      var child = parent.withDeadline(soon);
      assertEquals(soon, child.withValue(USER, "ann").deadline());
      child.done().receive();
      assertFalse(parent.isDone());
    }
  }

  @Test
  void extremeTimesBehave() {
    var expired =
        List.of(
            root.withTimeout(Duration.ZERO),
            root.withTimeout(Duration.ofSeconds(Long.MIN_VALUE)),
            root.withDeadline(Instant.EPOCH, cause),
            root.withDeadline(Instant.MIN));
    expired.forEach(context -> assertInstanceOf(DeadlineExceededException.class, context.err()));
    var endless = root.withTimeout(Duration.ofSeconds(Long.MAX_VALUE, 999_999_999));
    assertEquals(Instant.MAX, endless.deadline());
    assertFalse(endless.withDeadline(Instant.MAX).isDone());
  }

  @Test
  void nullsAreRefusedAndChangeNothing() {
    assertThrows(NullPointerException.class, () -> root.cancel(null));
    assertThrows(NullPointerException.class, () -> root.withValue(null, "ann"));
    assertThrows(NullPointerException.class, () -> root.withValue(USER, null));
    assertThrows(NullPointerException.class, () -> root.withTimeout(null));
    assertThrows(NullPointerException.class, () -> root.withDeadline(null));
    assertThrows(NullPointerException.class, () -> root.afterFunc(null));
    assertFalse(root.isDone());
  }

  @Test
  void keysWithOneNameDiffer() {
    assertNull(root.withValue(USER, "ann").value(Context.Key.<String>of("user")));
  }

  @Test
  void aDeepChainNeedsNoStack() {
    Context leaf = root.withValue(USER, "ann");
    Context.Key<Integer> depth = Context.Key.of("depth");
    for (int i = 0; i < 100_000; i++) {
      leaf = leaf.withValue(depth, i).withCancel();
    }
    root.cancel(cause);
    assertSame(cause, leaf.cause());
    assertEquals("ann", leaf.value(USER));
    assertEquals("Context[canceled]", leaf.toString());
  }

  private static <T> WeakReference<T> after(T subject, Consumer<T> ending) {
    ending.accept(subject);
    return new WeakReference<>(subject);
  }

  @Test
  void whatHasEndedIsLetGoByItsParentAndItsTimer() {
    var ended = root.withCancel();
    var references =
        List.of(
            after(root.withCancel(), CancelContext::cancel),
            after(root.withTimeout(HOUR), CancelContext::cancel),
            after(root.withTimeout(Duration.ofMillis(1)), timed -> Await.until(timed::isDone)),
            after(root.afterFunc(() -> {}), Context.Registration::close),
            after(ended.withTimeout(HOUR), unused -> ended.cancel()),
            after(ended.withTimeout(HOUR), unused -> {}));
    Await.until(
        () -> {
          System.gc();
          return references.stream().allMatch(reference -> reference.refersTo(null));
        });
    assertTrue(ended.isDone() && !root.isDone());
  }

  @Test
  void afterFuncRunsInAGoroutineOfTheRegisteringScheduler() throws InterruptedException {
    Chan<Scheduler> ran = Chan.unbuffered();
    try (var scheduler = Scheduler.builder().build()) {
      var early = scheduler.call(() -> root.afterFunc(() -> ran.send(Go.scheduler())));
      root.cancel();
      assertFalse(early.stop());
      assertSame(scheduler, ran.receive());
    }
    assertFalse(root.afterFunc(() -> ran.send(Go.scheduler())).stop());
    assertSame(Go.scheduler(), ran.receive());
  }

  @Test
  void stopSucceedsOnce() throws InterruptedException {
    var runs = new AtomicInteger();
    var scheduler = Scheduler.builder().build();
    scheduler.run(
        () -> {
          for (var context : List.of(Context.background(), root)) {
            var registration = context.afterFunc(runs::incrementAndGet);
            assertTrue(registration.stop());
            assertFalse(registration.stop());
          }
          root.cancel();
        });
    assertTrue(scheduler.close(HOUR));
    assertEquals(0, runs.get());
  }

  @Test
  void aContextOutlivesItsScheduler() throws InterruptedException {
    Chan<String> ran = Chan.unbuffered();
    Context timed;
    try (var scheduler = Scheduler.builder().build()) {
      scheduler.run(() -> root.afterFunc(() -> ran.send("ran")));
      timed = scheduler.call(() -> root.withTimeout(Duration.ofMillis(100)));
    }
    assertThrows(DeadlineExceededException.class, () -> timed.call(ran::receive));
    root.cancel();
    assertEquals("ran", ran.receive());
  }

  @Test
  void aDeadlineWorksWhileItsSchedulerDrains() throws InterruptedException {
    var scheduler = Scheduler.builder().build();
    scheduler.spawn(() -> root.withTimeout(Duration.ofMillis(20)).done().receive());
    assertTrue(scheduler.close(HOUR));
  }
}
