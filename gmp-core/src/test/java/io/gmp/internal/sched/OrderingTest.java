package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Orders of events on one P, as Go 1.26 produces them at GOMAXPROCS=1. */
final class OrderingTest {
  private static final int TICK_PHASES = 61;
  private static final int MAX_DISTURBED_RUNS = 20;

  private final List<Object> events = Collections.synchronizedList(new ArrayList<>());
  private final WaitGroup all = new WaitGroup();

  @AutoClose private final Scheduler scheduler = Schedulers.cooperative().build();
  private final P p = Schedulers.engine(scheduler).procs.inUse()[0];

  @Test
  void theLastSpawnRunsFirst() throws Exception {
    for (int tick = 0; tick < TICK_PHASES; tick++) {
      assertEquals(List.of(5, 1, 2, 3, 4), order(tick, () -> spawnNumbered(5)));
    }
  }

  /** Go has no such wait. From runnext the joiner would run after each thread. */
  @Test
  void whoeverJoinsAThreadGoesBehindTheOthersThatItHasStarted() throws Exception {
    Body joinsTheFirst =
        () -> {
          List<Thread> threads =
              IntStream.of(1, 2, 3)
                  .mapToObj(i -> scheduler.threadFactory().newThread(() -> events.add(i)))
                  .toList();
          threads.forEach(Thread::start);
          threads.getFirst().join();
          events.add("joiner");
        };
    assertEquals(List.of(3, 1, 2, "joiner"), order(1, joinsTheFirst));
  }

  @Test
  void whoeverJoinsAGoroutineGoesBehindItsOtherChildren() throws Exception {
    Body joinsTheFirst =
        () -> {
          IntStream.of(1, 2, 3).mapToObj(i -> Go.spawn(() -> events.add(i))).toList().get(0).join();
          events.add("joiner");
        };
    assertEquals(List.of(3, 1, 2, "joiner"), order(1, joinsTheFirst));
  }

  @Test
  void aJoinerDoesNotWaitBehindOtherGoroutinesChildren() throws Exception {
    Body spawnsAJoiner =
        () -> {
          Goroutine other = Go.spawn(() -> events.add("other"));
          Go.spawn(
              () -> {
                Go.spawn(() -> events.add("child")).join();
                events.add("joiner");
              });
          other.join();
        };
    assertEquals(List.of("child", "joiner", "other"), order(1, spawnsAJoiner));
  }

  @Test
  void aJoinerOfAnotherLaneStaysOutOfTheRing() throws Exception {
    Lane lane = scheduler.lane("batch").build();
    CountDownLatch joining = new CountDownLatch(1);
    Thread thread =
        scheduler
            .threadFactory()
            .newThread(
                (Body)
                    () -> {
                      joining.await();
                      Go.spawn(() -> {});
                    });
    thread.start();
    Goroutine joiner =
        lane.spawn(
            () -> {
              thread.join();
              events.add(p.lane.settings().name());
            });
    Await.parked(joiner);
    joining.countDown();
    joiner.join();
    assertEquals(List.of("batch"), events);
  }

  @Test
  void runnextAndTheRingHold257() throws Exception {
    assertEquals(runs(257, 257, 1, 256), order(0, () -> spawnNumbered(257)));
  }

  @Test
  void halfTheRingOverflowsAndCutsInAtEvery61stTick() throws Exception {
    assertEquals(
        runs(300, 300, 129, 181, 1, 1, 182, 241, 2, 2, 242, 256, 258, 299, 3, 128, 257, 257),
        order(8, () -> spawnNumbered(300)));
    assertEquals(
        runs(1, 1, 300, 300, 129, 188, 2, 2, 189, 248, 3, 3, 249, 256, 258, 299, 4, 128, 257, 257),
        order(0, () -> spawnNumbered(300)));
    for (int tick = 1; tick < TICK_PHASES; tick++) {
      List<Integer> expected = runs(300, 300, 129, 256, 258, 299);
      List<Integer> global = runs(1, 128, 257, 257);
      for (int at = 1 + TICK_PHASES - tick; at <= expected.size(); at += TICK_PHASES) {
        expected.add(at, global.removeFirst());
      }
      expected.addAll(global);
      assertEquals(expected, order(tick, () -> spawnNumbered(300)), "tick " + tick);
    }
  }

  @Test
  void goschedIsARoundRobinExceptAtThe61stTick() throws Exception {
    Body scenario =
        () -> {
          for (String name : List.of("A", "B", "C")) {
            all.spawn(
                () -> {
                  for (int round = 1; round <= 3; round++) {
                    events.add(name + round);
                    Go.gosched();
                  }
                });
          }
        };
    Map<String, Integer> phases = new HashMap<>();
    for (int tick = 0; tick < TICK_PHASES; tick++) {
      phases.merge(order(tick, scenario).toString(), 1, Integer::sum);
    }
    assertEquals(
        Map.of(
            "[C1, A1, B1, C2, A2, B2, C3, A3, B3]", 57,
            "[C1, C2, A1, B1, C3, A2, B2, A3, B3]", 1,
            "[C1, A1, C2, B1, A2, C3, B2, A3, B3]", 1,
            "[C1, A1, B1, C2, C3, A2, B2, A3, B3]", 1,
            "[C1, A1, B1, C2, A2, C3, B2, A3, B3]", 1),
        phases);
  }

  @Test
  void aWaitGroupReadiesItsWaitersInTheOrderTheyCame() throws Exception {
    Body scenario =
        () -> {
          WaitGroup gate = new WaitGroup();
          gate.add(1);
          all.add(5);
          for (int number : runs(1, 5)) {
            Goroutine waiter =
                Go.spawn(
                    () -> {
                      gate.await();
                      events.add(number);
                      all.done();
                    });
            while (waiter.state() != Goroutine.State.WAITING) {
              Go.gosched();
            }
          }
          gate.done();
          events.add("done");
        };
    for (int tick = 0; tick < TICK_PHASES; tick++) {
      assertEquals(List.of("done", 5, 1, 2, 3, 4), order(tick, scenario));
    }
  }

  @Test
  void sleepersWakeInTheOrderOfTheirDeadlines() throws Exception {
    AtomicBoolean overlapped = new AtomicBoolean();
    Body scenario =
        () -> {
          overlapped.set(false);
          long start = System.nanoTime();
          for (int millis : List.of(90, 30, 150, 60, 120)) {
            all.spawn(
                () -> {
                  Go.sleep(Duration.ofMillis(millis));
                  events.add(millis);
                  if (System.nanoTime() - start >= (millis + 30) * 1_000_000L) {
                    overlapped.set(true);
                  }
                });
          }
        };
    // In Go too, the order holds only if each sleeper gets a CPU before the next is due.
    assertEquals(List.of(30, 60, 90, 120, 150), order(1, scenario, overlapped::get));
  }

  @Test
  void sleepingForNoTimeDoesNotYieldAndExitRunsFinallyBlocks() throws Exception {
    Body exits =
        () -> {
          try {
            try {
              Go.exit();
            } catch (RuntimeException e) {
              events.add("recovered");
            } finally {
              events.add("d2");
            }
          } finally {
            events.add("d1");
          }
        };
    Body scenario =
        () -> {
          all.spawn(() -> events.add("X"));
          Go.sleep(Duration.ZERO);
          Go.sleep(Duration.ofSeconds(-1));
          events.add("slept");
          all.spawn(exits);
        };
    assertEquals(List.of("slept", "d2", "d1", "X"), order(1, scenario));
  }

  private void spawnNumbered(int count) {
    IntStream.rangeClosed(1, count).forEach(number -> all.spawn(() -> events.add(number)));
  }

  /** Returns the numbers of each pair of inclusive bounds. */
  private static List<Integer> runs(int... bounds) {
    List<Integer> numbers = new ArrayList<>();
    for (int i = 0; i < bounds.length; i += 2) {
      IntStream.rangeClosed(bounds[i], bounds[i + 1]).forEach(numbers::add);
    }
    return numbers;
  }

  private List<Object> order(int tick, Body scenario) throws InterruptedException {
    return order(tick, scenario, () -> false);
  }

  /**
   * Runs a scenario from the given tick. Go's orders assume that there is no system call, so a run
   * does not count if the JVM blocked its thread, to load a class say, and the P was handed off.
   */
  private List<Object> order(int tick, Body scenario, BooleanSupplier disturbed)
      throws InterruptedException {
    for (int run = 0; run < MAX_DISTURBED_RUNS; run++) {
      events.clear();
      long handOffs = p.handOffs;
      scheduler.run(
          () -> {
            p.schedTick = tick;
            scenario.execute();
            all.await();
          });
      if (p.handOffs == handOffs && !disturbed.getAsBoolean()) {
        return List.copyOf(events);
      }
    }
    throw new AssertionError("every run was disturbed; the last gave " + events);
  }
}
