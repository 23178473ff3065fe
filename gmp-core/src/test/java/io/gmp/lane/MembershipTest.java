package io.gmp.lane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.Parallel;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.chan.Chan;
import io.gmp.context.Context;
import io.gmp.diag.Diagnostics;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.sim.Simulation;
import io.gmp.sync.ErrGroup;
import io.gmp.sync.Mutex;
import io.gmp.testing.Await;
import io.gmp.time.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which lane a goroutine is in, and goroutines of different lanes together. */
final class MembershipTest {
  private final Scheduler scheduler = Scheduler.builder().maxProcs(3).build();
  private final Lane lane = scheduler.lane("api").build();
  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private int counter;

  @AfterEach
  void close() {
    scheduler.close();
  }

  private static String here() {
    return Engine.current().lanes().of(G.current()).settings().name();
  }

  private void see() {
    seen.add(here());
  }

  @Test
  void allThatAGoroutineStartsIsInItsLane() throws Exception {
    lane.call(
        () -> {
          Go.spawn(() -> Go.spawn(this::see).join()).join();
          Parallel.forEach(0, 200, i -> seeAfterWork());
          try (ErrGroup group = ErrGroup.of(Context.background())) {
            group.spawn(this::see);
            group.await();
          }
          Chan<String> calledBack = Chan.buffered(1);
          Time.afterFunc(Duration.ofMillis(1), () -> calledBack.send(here()));
          seen.add(calledBack.receive());
          Go.sleep(Duration.ofMillis(1));
          Thread.sleep(1);
          see();
          return null;
        });
    assertEquals(Set.of("api"), seen);
  }

  private void seeAfterWork() {
    Computing.burn(100);
    see();
  }

  @Test
  void theExecutorAndTheFactoryRunInTheLane() throws Exception {
    try (ExecutorService executor = lane.newExecutor()) {
      executor.execute(this::see);
      assertEquals("api", executor.submit(MembershipTest::here).get());
      assertEquals("api", executor.invokeAny(List.of(MembershipTest::here)));
    }
    Thread thread = lane.threadFactory().newThread(this::see);
    thread.start();
    thread.join();
    assertEquals(Set.of("api"), seen);
  }

  @Test
  void anotherSchedulerDoesNotInheritTheLane() throws Exception {
    try (Scheduler other = Scheduler.builder().maxProcs(1).build()) {
      assertEquals("default", lane.call(() -> other.call(MembershipTest::here)));
      assertEquals("api", other.call(() -> lane.call(MembershipTest::here)));
    }
  }

  @Test
  void aCallMovesTheGoroutineItselfAndMovesItBack() throws Exception {
    Lane inner = scheduler.lane("inner").background().maxProcs(1).build();
    IOException failure = new IOException();
    scheduler.run(
        () -> {
          Thread thread = Thread.currentThread();
          assertSame(thread, lane.call(Thread::currentThread));
          assertEquals(
              "api inner api",
              lane.call(() -> here() + " " + inner.call(MembershipTest::here) + " " + here()));
          assertSame(
              failure, assertThrows(IOException.class, () -> lane.call(() -> fail(failure))));
          assertEquals("api", Go.blocking(() -> lane.call(MembershipTest::here)));
          assertEquals("default", here());
        });
    assertSame(failure, assertThrows(IOException.class, () -> lane.call(() -> fail(failure))));
    assertEquals(0, lane.stats().goroutines());
  }

  private static int fail(IOException failure) throws IOException {
    throw failure;
  }

  @Test
  void aLaneIsChargedForItsOwnWorkOnly() throws Exception {
    Lane idle = scheduler.lane("idle").build();
    scheduler.run(
        () -> {
          idle.call(() -> sleep(Duration.ofMillis(300)));
          lane.call(() -> burn(50_000));
          burn(300_000);
        });
    assertTrue(lane.stats().runningTime().toMillis() >= 50, lane.stats().toString());
    assertTrue(idle.stats().runningTime().toMillis() < 300, idle.stats().toString());
  }

  private static int sleep(Duration time) throws InterruptedException {
    Go.sleep(time);
    return 0;
  }

  private static int burn(long micros) {
    Computing.burn(micros);
    return 0;
  }

  @Test
  void channelsLocksAndJdkWaitsWorkAcrossLanes() throws Exception {
    List<Lane> lanes =
        List.of(
            lane,
            scheduler.lane("capped").maxProcs(1).build(),
            scheduler.lane("batch").background().build(),
            scheduler.lane("both").background().maxProcs(1).build());
    Mutex mutex = new Mutex();
    ReentrantLock lock = new ReentrantLock();
    Chan<Integer> chan = Chan.unbuffered();
    SynchronousQueue<Integer> queue = new SynchronousQueue<>();
    List<Task<Integer>> tasks = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      boolean sends = i < 4;
      tasks.add(
          lanes
              .get(i % 4)
              .async(
                  () -> {
                    int sum = 0;
                    for (int round = 0; round < 300; round++) {
                      countUnder(mutex, lock);
                      if (sends) {
                        chan.send(1);
                        queue.put(1);
                      } else {
                        sum += chan.receive() + queue.take();
                      }
                    }
                    return sum;
                  }));
    }
    int sum = 0;
    for (Task<Integer> task : tasks) {
      sum += task.get();
    }
    assertEquals(2400, sum);
    assertEquals(2400, counter);
  }

  private void countUnder(Mutex mutex, ReentrantLock lock) {
    lock.lock();
    try {
      Go.gosched();
    } finally {
      lock.unlock();
    }
    mutex.lock();
    try {
      int before = counter;
      Go.gosched();
      counter = before + 1;
    } finally {
      mutex.unlock();
    }
  }

  @Test
  void aLeakInALaneIsFoundAndAWaitForAPlaceIsNone() throws Exception {
    Scheduler leaky = Scheduler.builder().maxProcs(1).build();
    Lane limited = leaky.lane("limited").limit(2).build();
    Chan<Integer> held = Chan.unbuffered();
    limited.spawn("leaked", () -> Chan.unbuffered().receive());
    Await.parked(limited.spawn("held", held::receive));
    Goroutine waiting = limited.spawn("waiting", () -> {});
    assertEquals(
        List.of("leaked"), Diagnostics.of(leaky).leaks().stream().map(g -> g.name()).toList());
    held.send(1);
    waiting.join();
    leaky.close(Duration.ZERO);
  }

  @Test
  void aSimulationKeepsLimitsAndWaitsOnItsOwnClock() throws Exception {
    Simulation.explore(
        50,
        () -> {
          Lane door = Go.scheduler().lane("door").limit(1).maxWait(Duration.ofMinutes(90)).build();
          List<Task<Integer>> tasks = new ArrayList<>();
          for (int i = 0; i < 3; i++) {
            tasks.add(door.async(() -> sleep(Duration.ofHours(1))));
          }
          assertEquals(0, tasks.get(0).get() + tasks.get(1).get());
          Throwable late = assertThrows(ExecutionException.class, tasks.get(2)::get).getCause();
          assertEquals(RejectedExecutionException.class, late.getClass());
          assertEquals("door", door.call(MembershipTest::here));
        });
  }
}
