package io.gmp.diag;

import static java.util.concurrent.TimeUnit.DAYS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.internal.jdk.JdkFeatures;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

class LockCyclesTest {
  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
  private final Diagnostics diagnostics = Diagnostics.of(scheduler);

  @AfterEach
  void close() {
    scheduler.close();
  }

  /** Runs {@code body} holding a {@link Lock}, or any other object's monitor. */
  private static void holding(Object lock, Body body) throws Exception {
    if (lock instanceof Lock explicit) {
      explicit.lockInterruptibly();
      try {
        body.execute();
      } finally {
        explicit.unlock();
      }
    } else {
      synchronized (lock) {
        body.execute();
      }
    }
  }

  /** Returns bodies of which each takes one lock and, once all have, the next. */
  private static List<Body> ring(Object... locks) {
    var allHold = new CountDownLatch(locks.length);
    List<Body> bodies = new ArrayList<>();
    for (int i = 0; i < locks.length; i++) {
      Object own = locks[i];
      Object next = locks[(i + 1) % locks.length];
      bodies.add(
          () ->
              holding(
                  own,
                  () -> {
                    allHold.countDown();
                    allHold.await();
                    holding(next, () -> {});
                  }));
    }
    return bodies;
  }

  private static List<List<String>> awaitCycles(Diagnostics diagnostics, int count) {
    Await.until(() -> diagnostics.lockCycles().size() == count);
    return diagnostics.lockCycles().stream()
        .map(cycle -> cycle.stream().map(GoroutineInfo::name).toList())
        .toList();
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors are hidden")
  void aCycleMayMixLocksAndMonitorsAndLeadsTheDumps() {
    var first = new ReentrantLock();
    List<Body> ring = ring(first, new Object(), new ReentrantReadWriteLock().writeLock());
    for (int i = 0; i < ring.size(); i++) {
      scheduler.spawn("abc".substring(i, i + 1), ring.get(i));
    }
    awaitCycles(diagnostics, 1);
    Await.parked(scheduler.spawn("bystander", first::lockInterruptibly));
    assertEquals(List.of(List.of("a", "b", "c")), awaitCycles(diagnostics, 1));
    for (String dump : List.of(diagnostics.dump(), diagnostics.groupedDump())) {
      assertLinesMatch(
          List.of(
              "deadlock: a cycle of 3 locks",
              "\tgoroutine 1 \"a\" waits for java.lang.Object, held by goroutine 2 \"b\"",
              "\tgoroutine 2 \"b\" waits for ReentrantReadWriteLock, held by goroutine 3 \"c\"",
              "\tgoroutine 3 \"c\" waits for ReentrantLock, held by goroutine 1 \"a\"",
              "",
              ">> the goroutines >>"),
          dump.lines().toList());
    }
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors are hidden")
  void aCycleMayPassThroughAPlainThreadOrAPinnedGoroutine() {
    List<Body> mixed = ring(new ReentrantLock(), new Object());
    scheduler.spawn("a", mixed.get(1));
    Thread.ofPlatform().name("plain").start(mixed.get(0));
    for (Body body : ring(new ReentrantLock(), new ReentrantLock())) {
      scheduler.spawn(
          "pinned",
          () -> {
            Go.lockOSThread();
            body.execute();
          });
    }
    assertEquals(List.of(List.of("a"), List.of("pinned", "pinned")), awaitCycles(diagnostics, 2));
    assertTrue(diagnostics.dump().contains("\"plain\" waits for java.lang.Object, held by"));
  }

  static final class Monitors {
    public static void main(String[] args) {
      ring(new Object(), Monitors.class).forEach(body -> Go.spawn("stuck", body));
      System.out.println(awaitCycles(Diagnostics.of(Go.scheduler()), 1));
    }
  }

  /** Nothing can end this deadlock, so it has a JVM of its own. */
  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors are hidden")
  void aCycleOfMonitorsAlone() throws Exception {
    assertEquals(ChildProgram.Result.success("[[stuck, stuck]]"), ChildProgram.run(Monitors.class));
  }

  @Test
  void aWaitThatWillTimeOutIsNoDeadlock() throws Exception {
    var left = new ReentrantLock();
    var right = new ReentrantLock();
    var go = new CountDownLatch(1);
    Body patient =
        () -> {
          go.await();
          assertTrue(right.tryLock(1, DAYS));
          right.unlock();
        };
    Await.parked(scheduler.spawn(() -> holding(left, patient)));
    Await.parked(scheduler.spawn(() -> holding(right, () -> holding(left, () -> {}))));
    go.countDown();
    Await.until(() -> right.hasQueuedThreads() && diagnostics.stats().idleProcs() == 2);
    assertEquals(List.of(), diagnostics.lockCycles());
  }

  /** A search of all the goroutines for each owner would take minutes. */
  @Test
  void aLongChainOfOwnersIsDumpedInOnePass() throws Exception {
    int length = 5_000;
    var allHold = new CountDownLatch(length);
    var release = new CountDownLatch(1);
    Body wait = release::await;
    for (int i = 0; i < length; i++) {
      Object own = i % 4 == 0 || JdkFeatures.monitorsPin() ? new ReentrantLock() : new Object();
      Body next = wait;
      Body inside =
          () -> {
            allHold.countDown();
            allHold.await();
            next.execute();
          };
      scheduler.spawn(() -> holding(own, inside));
      wait = () -> holding(own, () -> {});
    }
    Await.until(() -> allHold.getCount() == 0 && diagnostics.stats().idleProcs() == 2);
    List<String> lines = diagnostics.dump().lines().toList();
    assertEquals(length - 1, lines.stream().filter(line -> line.contains("held by")).count());
    assertTrue(lines.getFirst().startsWith("goroutine 1 "), lines.getFirst());
  }

  /** The search also holds up threads as they wake, so this would hang on a lost wake-up. */
  @Test
  void contentionRaisesNoAlarmAndLosesNoWakeUp() throws Exception {
    Object[] locks = {new ReentrantLock(true), new Object(), new ReentrantLock(), new Object()};
    var stop = new AtomicBoolean();
    var rounds = new AtomicLong();
    List<Goroutine> all = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      all.add(
          scheduler.spawn(
              () -> {
                for (; !stop.get(); rounds.incrementAndGet()) {
                  int outer = ThreadLocalRandom.current().nextInt(locks.length - 1);
                  holding(locks[outer], () -> holding(locks[outer + 1], Go::gosched));
                }
              }));
    }
    try (Profile blocks = diagnostics.blockProfile(Duration.ofMillis(1))) {
      for (int i = 0; i < 1_000 || rounds.get() < 2_000; i++) {
        assertEquals(List.of(), diagnostics.lockCycles());
      }
      assertTrue(JdkFeatures.monitorsPin() || blocks.text().contains("[synchronized]"));
    } finally {
      stop.set(true);
    }
    for (Goroutine each : all) {
      each.join();
    }
  }
}
