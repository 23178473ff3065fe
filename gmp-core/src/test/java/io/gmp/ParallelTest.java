package io.gmp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.testing.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Where pieces wait for each other here, it is to pin down which of them run side by side. */
class ParallelTest {
  private final Scheduler two = Scheduler.builder().maxProcs(2).build();
  private final Scheduler one = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build();
  private final RuntimeException early = new IllegalStateException("early");
  private final RuntimeException late = new IllegalStateException("late");

  /** The three ways to run a piece for each index. */
  private interface Kind {
    void run(int count, IntBody body) throws InterruptedException;
  }

  private static final List<Kind> KINDS =
      List.of(
          (count, body) -> halve(0, count, body),
          (count, body) -> Parallel.forEach(0, count, body),
          (count, body) ->
              Parallel.map(
                  upTo(count),
                  4,
                  i -> {
                    body.execute(i);
                    return i;
                  }));

  @AfterEach
  void close() {
    one.close();
    two.close();
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  private static void halve(int from, int to, IntBody body) throws InterruptedException {
    int middle = (from + to) / 2;
    Parallel.invoke(() -> half(from, middle, body), () -> half(middle, to, body));
  }

  private static void half(int from, int to, IntBody body) throws Exception {
    if (to - from == 1) {
      body.execute(from);
    } else {
      halve(from, to, body);
    }
  }

  private static void fail(Exception failure) throws Exception {
    throw failure;
  }

  @Test
  void everyPieceRunsOnceAndItsWritesAreSeen() throws Exception {
    int[] ones = new int[50_000];
    Arrays.fill(ones, 1);
    for (Kind kind : KINDS) {
      int[] fromInside = new int[ones.length];
      two.run(() -> kind.run(ones.length, i -> fromInside[i]++));
      assertArrayEquals(ones, fromInside);
      assertEquals(0, two.numGoroutine());
      int[] fromOutside = new int[ones.length];
      kind.run(ones.length, i -> fromOutside[i]++);
      assertArrayEquals(ones, fromOutside);
    }
  }

  @Test
  void rangesMayBeEmptyOrTouchTheLimitsOfInt() throws Exception {
    Set<Integer> seen = ConcurrentHashMap.newKeySet();
    Parallel.forEach(5, 5, seen::add);
    Parallel.forEach(5, -5, seen::add);
    Parallel.forEach(Integer.MAX_VALUE - 1, Integer.MAX_VALUE, seen::add);
    Parallel.forEach(Integer.MIN_VALUE, Integer.MIN_VALUE + 1, seen::add);
    assertEquals(Set.of(Integer.MIN_VALUE, Integer.MAX_VALUE - 1), seen);
  }

  @Test
  void mapKeepsOrderAndNulls() throws Exception {
    List<String> input = Arrays.asList("a", null, "", "abc");
    Fn<String, Integer> length = s -> s == null ? null : s.length();
    assertEquals(Arrays.asList(1, null, 0, 3), Parallel.map(input, length));
    assertEquals(Arrays.asList(1, null, 0, 3), Parallel.map(input, Integer.MAX_VALUE, length));
    assertEquals(Arrays.asList("a", null, "", "abc"), input);
    assertEquals(List.of(), Parallel.map(List.<String>of(), length));
    assertEquals(List.of(), Parallel.map(List.<String>of(), 3, length));
    assertEquals(upTo(10_000), two.call(() -> Parallel.map(upTo(10_000), i -> i)));
  }

  @Test
  void misuseRunsNothing() {
    var ran = new AtomicBoolean();
    assertThrows(NullPointerException.class, () -> Parallel.invoke(() -> ran.set(true), null));
    assertThrows(NullPointerException.class, () -> Parallel.forEach(0, 0, null));
    assertThrows(NullPointerException.class, () -> Parallel.map(List.of(), null));
    assertThrows(
        IllegalArgumentException.class, () -> Parallel.map(List.of(true), 0, ran::getAndSet));
    assertFalse(ran.get());
  }

  @Test
  void withNoIdlePEverythingRunsInlineInOrder() throws Exception {
    for (Kind kind : KINDS.subList(0, 2)) {
      Queue<Integer> order = new ConcurrentLinkedQueue<>();
      Set<Thread> threads = ConcurrentHashMap.newKeySet();
      one.run(
          () -> {
            threads.add(Thread.currentThread());
            kind.run(
                1_000,
                i -> {
                  order.add(i);
                  threads.add(Thread.currentThread());
                  Go.gosched();
                });
          });
      assertEquals(1, threads.size());
      assertEquals(upTo(1_000), List.copyOf(order));
    }
  }

  @Test
  void blockedPiecesDoNotKeepTheirSiblingsFromAnIdleP() throws Exception {
    for (Kind kind : KINDS.subList(0, 2)) {
      var all = new CountDownLatch(32);
      one.run(
          () ->
              kind.run(
                  32,
                  unused -> {
                    all.countDown();
                    all.await();
                  }));
      assertEquals(0, all.getCount());
    }
  }

  @Test
  void aPThatFallsIdleLaterTakesTheSiblingOfAPieceWithNoSafePoint() throws Exception {
    try (var unsliced = Scheduler.builder().maxProcs(2).timeSlice(Duration.ZERO).build()) {
      var stage = new AtomicInteger();
      unsliced.spawn(
          () -> {
            stage.set(1);
            spinUntil(stage, 2);
          });
      Await.until(() -> stage.get() == 1);
      Body first =
          () -> {
            stage.set(2);
            spinUntil(stage, 3);
          };
      unsliced.run(() -> Parallel.invoke(first, () -> stage.set(3)));
      assertEquals(3, stage.get());
    }
  }

  private static void spinUntil(AtomicInteger stage, int wanted) {
    while (stage.get() < wanted) {
      Thread.onSpinWait();
    }
  }

  @Test
  void piecesThatAllBlockUseABoundedNumberOfGoroutines() throws Exception {
    var most = new AtomicInteger();
    IntBody nap =
        unused -> {
          most.accumulateAndGet(Go.numGoroutine(), Math::max);
          Go.sleep(Duration.ofMillis(2));
        };
    one.run(() -> Parallel.forEach(0, 1_000, nap));
    assertTrue(most.get() > 1 && most.get() <= 65, most + " goroutines");
  }

  @Test
  void slowTurnsAmongCheapOnesAreSharedOutAgain() throws Exception {
    for (int round = 0; round < 10; round++) { // Compiled, the cheap turns come in longer runs.
      int[] runs = new int[20_000];
      var napping = new AtomicInteger();
      var crowded = new AtomicBoolean();
      IntBody body =
          i -> {
            runs[i]++;
            if (i >= 10_000 && i < 10_500 && !crowded.get()) {
              if (napping.incrementAndGet() == 16) {
                crowded.set(true);
              }
              Go.sleep(Duration.ofMillis(2));
              napping.decrementAndGet();
            }
          };
      one.run(() -> Parallel.forEach(0, runs.length, body));
      assertTrue(crowded.get(), "round " + round);
      assertTrue(Arrays.stream(runs).allMatch(count -> count == 1));
    }
  }

  @Test
  void mapRunsExactlyItsWorkersAtOnce() throws Exception {
    var together = new CountDownLatch(10);
    Fn<Integer, Thread> meet =
        unused -> {
          together.countDown();
          together.await();
          return Thread.currentThread();
        };
    assertEquals(10, Set.copyOf(one.call(() -> Parallel.map(upTo(200), 10, meet))).size());
  }

  @Test
  void aFailureStopsThePiecesThatHaveNotStarted() {
    for (Kind kind : KINDS) {
      var started = new AtomicInteger();
      IntBody body =
          unused -> {
            if (started.incrementAndGet() == 500) {
              throw early;
            }
          };
      assertSame(early, assertThrows(Exception.class, () -> one.run(() -> kind.run(9_999, body))));
      assertEquals(500, started.get());
    }
  }

  @Test
  void aCheckedFailureIsWrappedOnce() {
    var checked = new IOException();
    for (Kind kind : KINDS) {
      for (int failing : new int[] {0, 63}) {
        IntBody body =
            i -> {
              if (i == failing) {
                throw checked;
              }
            };
        var thrown = assertThrows(CompletionException.class, () -> kind.run(64, body));
        assertSame(checked, thrown.getCause());
      }
    }
  }

  @Test
  void theEarlierFailureIsThrownAndTheLaterIsAwaitedAndSuppressed() {
    for (Kind kind : KINDS) {
      for (int earlier : new int[] {0, 1}) {
        var first = new IllegalStateException();
        var both = new CountDownLatch(2);
        var failing = new CountDownLatch(1);
        IntBody body =
            i -> {
              both.countDown();
              both.await();
              if (i == earlier) {
                failing.countDown(); // With one P, the other goes on only when this one waits.
                throw first;
              }
              failing.await();
              throw late;
            };
        var thrown = assertThrows(Exception.class, () -> one.run(() -> kind.run(2, body)));
        assertSame(first, thrown);
        assertArrayEquals(new Throwable[] {late}, thrown.getSuppressed());
      }
    }
  }

  @Test
  void oneExceptionThrownByTwoPiecesIsThrownOnce() {
    for (Kind kind : KINDS) {
      var both = new CountDownLatch(2);
      IntBody body =
          unused -> {
            both.countDown();
            both.await();
            throw early;
          };
      assertSame(early, assertThrows(Exception.class, () -> kind.run(2, body)));
      assertEquals(0, early.getSuppressed().length);
    }
  }

  @Test
  void anInterruptReachesThePiecesAndNoneOutlivesTheCall() throws Exception {
    for (Kind kind : KINDS) {
      var running = new AtomicInteger();
      IntBody body =
          unused -> {
            running.incrementAndGet();
            try {
              new CountDownLatch(1).await();
            } finally {
              Go.sleep(Duration.ofMillis(1));
              running.decrementAndGet();
            }
          };
      Queue<Object> seen = new ConcurrentLinkedQueue<>();
      Body call =
          () -> {
            var thrown = assertThrows(InterruptedException.class, () -> kind.run(4, body));
            seen.add(List.of(running.get(), Thread.interrupted(), thrown.getSuppressed().length));
          };
      for (Thread caller : List.of(two.threadFactory().newThread(call), new Thread(call))) {
        caller.start();
        Await.until(() -> running.get() == 4);
        caller.interrupt();
        caller.join();
        assertEquals(List.of(0, false, 0), seen.poll());
      }
    }
  }

  @Test
  void anInterruptStopsPiecesThatOnlyCompute() throws Exception {
    for (Kind kind : KINDS.subList(0, 2)) {
      var turns = new LongAdder();
      IntBody body = unused -> Parallel.forEach(0, Integer.MAX_VALUE, unused2 -> turns.increment());
      var interrupted = new AtomicBoolean();
      Goroutine caller =
          two.spawn(
              () -> {
                assertThrows(InterruptedException.class, () -> kind.run(1 << 20, body));
                interrupted.set(true);
              });
      Await.until(() -> turns.sum() > 100_000);
      caller.cancel();
      caller.join();
      assertTrue(interrupted.get());
      assertEquals(0, two.numGoroutine());
    }
  }

  @Test
  void anInterruptedCallerStartsNothing() {
    for (Kind kind : KINDS) {
      var ran = new AtomicBoolean();
      Thread.currentThread().interrupt();
      assertThrows(InterruptedException.class, () -> kind.run(2, unused -> ran.set(true)));
      assertFalse(ran.get() || Thread.interrupted());
    }
  }

  @Test
  void anInterruptAfterAFailureStaysInTheFlag() throws Exception {
    one.run(
        () -> {
          Thread caller = Thread.currentThread();
          var started = new CountDownLatch(1);
          Body first =
              () -> {
                started.await();
                throw early;
              };
          Body second =
              () -> {
                started.countDown();
                Go.gosched();
                caller.interrupt();
                new CountDownLatch(1).await();
              };
          assertSame(early, assertThrows(Exception.class, () -> Parallel.invoke(first, second)));
          assertTrue(Thread.interrupted());
        });
  }

  @Test
  void aPiecesOwnInterruptIsNotMistakenForTheCallers() {
    var own = new InterruptedException();
    Fn<Integer, Integer> throwing =
        unused -> {
          throw own;
        };
    var thrown = assertThrows(CompletionException.class, () -> Parallel.map(upTo(1), 1, throwing));
    assertSame(own, thrown.getCause());
  }

  @Test
  void aFailureThatIsCaughtLeavesTheOuterCallIntact() throws Exception {
    var caught = new LongAdder();
    IntBody body =
        unused -> {
          assertThrows(IllegalStateException.class, () -> halve(0, 8, unused2 -> fail(early)));
          caught.increment();
        };
    two.run(() -> halve(0, 500, body));
    assertEquals(500, caught.sum());
  }

  @Test
  void aDeepChainOfForksIsShared() throws Exception {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    var leaves = new AtomicInteger();
    Body leaf =
        () -> {
          threads.add(Thread.currentThread());
          Go.sleep(Duration.ofNanos(100_000));
          leaves.incrementAndGet();
        };
    one.run(() -> chain(200, leaf));
    assertEquals(200, leaves.get());
    assertTrue(threads.size() > 1);
  }

  private static void chain(int length, Body leaf) throws InterruptedException {
    if (length > 0) {
      Parallel.invoke(() -> chain(length - 1, leaf), leaf);
    }
  }

  @Test
  void randomNestingWithWaitsLosesNothing() throws Exception {
    try (var four = Scheduler.builder().maxProcs(4).build()) {
      for (int seed = 0; seed < 100; seed++) {
        int[] runs = new int[2_000];
        long start = seed;
        four.run(() -> cover(runs, 0, runs.length, start));
        assertTrue(Arrays.stream(runs).allMatch(count -> count == 1), "seed " + seed);
        assertEquals(0, four.numGoroutine(), "seed " + seed);
      }
    }
  }

  private static void cover(int[] runs, int from, int to, long seed) throws InterruptedException {
    var random = new SplittableRandom(seed);
    long next = random.nextLong();
    int size = to - from;
    if (size == 1) {
      if (random.nextInt(200) == 0) {
        Go.sleep(Duration.ofNanos(1_000));
      }
      runs[from]++;
    } else if (random.nextBoolean()) {
      int middle = random.nextInt(from + 1, to);
      Parallel.invoke(() -> cover(runs, from, middle, next), () -> cover(runs, middle, to, ~next));
    } else {
      int parts = Math.min(size, random.nextInt(2, 9));
      Parallel.forEach(
          0,
          parts,
          i -> cover(runs, from + size * i / parts, from + size * (i + 1) / parts, next + i));
    }
  }
}
