package io.gmp;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofNanos;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Named.named;

import io.gmp.chan.Chan;
import io.gmp.chan.Received;
import io.gmp.chan.Select;
import io.gmp.chan.Sent;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.sim.Simulation;
import io.gmp.sync.Mutex;
import io.gmp.sync.RWMutex;
import io.gmp.sync.WaitGroup;
import io.gmp.sync.WeightedSemaphore;
import io.gmp.time.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every timed wait gives up neither early nor late, which only virtual time can show. */
class ExactTimeoutTest {
  private static final Duration LIMIT = Duration.ofMinutes(1);
  private static final long NANOS = LIMIT.toNanos();

  static List<Named<Body>> waits() {
    return List.of(
        named("sleep", () -> Go.sleep(LIMIT)),
        named("send", () -> assertEquals(Sent.FULL, Chan.unbuffered().trySend(1, LIMIT))),
        named(
            "receive",
            () -> assertEquals(new Received.Empty<>(), Chan.unbuffered().tryReceive(LIMIT))),
        named("select", () -> assertNull(new Select().await(LIMIT))),
        named("join", () -> assertFalse(Go.spawn(ExactTimeoutTest::outlast).join(LIMIT))),
        named("Task.get", ExactTimeoutTest::taskGet),
        named("awaitTermination", ExactTimeoutTest::awaitTermination),
        named("WaitGroup", ExactTimeoutTest::waitGroup),
        named("Mutex", ExactTimeoutTest::mutex),
        named("read lock", () -> behindAWriter(RWMutex::readLock)),
        named("write lock", () -> behindAWriter(RWMutex::writeLock)),
        named("Condition", ExactTimeoutTest::condition),
        named("semaphore", () -> assertFalse(new WeightedSemaphore(1).tryAcquire(2, LIMIT))),
        named("Context.call", ExactTimeoutTest::contextCall));
  }

  @ParameterizedTest
  @MethodSource("waits")
  void endsOnTheNanosecond(Body wait) throws Exception {
    Simulation.explore(
        5,
        () -> {
          wait.execute();
          assertEquals(NANOS, Time.nanoTime());
          Go.sleep(LIMIT);
        });
  }

  private static void outlast() throws InterruptedException {
    Go.sleep(LIMIT.plusNanos(1));
  }

  private static void taskGet() {
    Future<?> task = Go.scheduler().newExecutor().submit((Body) ExactTimeoutTest::outlast);
    assertThrows(TimeoutException.class, () -> task.get(NANOS, TimeUnit.NANOSECONDS));
  }

  private static void awaitTermination() throws InterruptedException {
    assertFalse(Go.scheduler().newExecutor().awaitTermination(NANOS, TimeUnit.NANOSECONDS));
  }

  private static void waitGroup() throws InterruptedException {
    var group = new WaitGroup();
    group.spawn(ExactTimeoutTest::outlast);
    assertFalse(group.await(LIMIT));
  }

  private static void mutex() throws InterruptedException {
    var mutex = new Mutex();
    assertTrue(mutex.tryLock());
    assertFalse(mutex.tryLock(NANOS, TimeUnit.NANOSECONDS));
  }

  private static void behindAWriter(Function<RWMutex, Lock> side) throws InterruptedException {
    var mutex = new RWMutex();
    assertTrue(mutex.writeLock().tryLock());
    assertFalse(side.apply(mutex).tryLock(NANOS, TimeUnit.NANOSECONDS));
  }

  @SuppressWarnings("WaitNotInLoop")
  private static void condition() throws InterruptedException {
    var mutex = new Mutex();
    assertTrue(mutex.tryLock());
    assertEquals(0, mutex.newCondition().awaitNanos(NANOS));
  }

  private static void contextCall() {
    try (var context = Context.background().withTimeout(LIMIT)) {
      assertThrows(DeadlineExceededException.class, () -> context.call(Chan.unbuffered()::receive));
    }
  }

  @Test
  void aDeadlineEndsTheSubtreeWithItsCause() throws Exception {
    Simulation.explore(
        20,
        () -> {
          var cause = new IOException("slow");
          var timed = Context.background().withTimeout(LIMIT, cause);
          var child = timed.withTimeout(ofHours(1), new IOException("too late to matter"));
          assertEquals(Time.now().plus(LIMIT), child.deadline());
          Go.sleep(LIMIT.minusNanos(1));
          Simulation.settle();
          assertFalse(child.isDone());
          child.done().receive();
          assertEquals(child.deadline(), Time.now());
          assertInstanceOf(DeadlineExceededException.class, child.err());
          assertSame(cause, child.cause());
          assertSame(cause, child.err().getCause());
        });
  }

  /** The holder lets go every 0.3 ms. At 1.2 ms the waiter starves, and the next unlock is its. */
  @Test
  void aGreedyHolderHandsOverOnceTheWaiterHasStarvedForAMillisecond() throws Exception {
    Set<Long> micros = new TreeSet<>();
    Simulation.explore(
        100,
        () -> {
          var mutex = new Mutex();
          var served = new AtomicBoolean();
          assertTrue(mutex.tryLock());
          Go.spawn(
              () -> {
                mutex.lockInterruptibly();
                micros.add(Time.nanoTime() / 1000);
                served.set(true);
                mutex.unlock();
              });
          while (!served.get()) {
            Go.sleep(ofNanos(300_000));
            mutex.unlock();
            mutex.lockInterruptibly();
          }
        });
    assertEquals(1500L, Collections.max(micros));
  }
}
