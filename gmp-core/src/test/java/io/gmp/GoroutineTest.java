package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Goroutine.State;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.testing.Logged;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A goroutine's handle: identity, states, join and cancel. */
final class GoroutineTest {
  private static final Duration FOREVER = Duration.ofDays(1);

  @AutoClose private final Scheduler scheduler = Schedulers.cooperative().build();

  @Test
  void idsArePositiveAndUniqueWhereverTheSpawnComesFrom() throws Exception {
    scheduler.maxProcs(4);
    Set<Long> ids = ConcurrentHashMap.newKeySet();
    Body spawnMany =
        () -> {
          for (int i = 0; i < 3_000; i++) {
            ids.add(scheduler.spawn(() -> {}).id());
          }
        };
    List<Goroutine> parents = List.of(scheduler.spawn(spawnMany), scheduler.spawn(spawnMany));
    spawnMany.execute();
    for (Goroutine parent : parents) {
      parent.join();
    }
    assertEquals(9_000, ids.size());
    assertTrue(Collections.min(ids) > 0);
  }

  @Test
  void aNameIsKeptAsGivenAndQuotedWhenPrinted() {
    Goroutine named = scheduler.spawn("a\n\"b\"\u001b", () -> {});
    assertEquals("a\n\"b\"\u001b", named.name());
    assertEquals("goroutine " + named.id() + " \"a\\n\\\"b\\\"\\u001b\"", named.toString());
    assertEquals("", scheduler.spawn(() -> {}).name());
  }

  @Test
  void statesFollowItsLife() throws Exception {
    CountDownLatch release = new CountDownLatch(1);
    Goroutine goroutine;
    try (Hogs first = new Hogs();
        Hogs running = new Hogs();
        Hogs calling = new Hogs();
        Logged unused = new Logged();
        Scheduler oneThread = Schedulers.cooperative().maxThreads(1).build()) {
      oneThread.spawn(first::spin);
      first.awaitStarted(1);
      goroutine =
          oneThread.spawn(
              () -> {
                running.repeat(() -> {});
                Go.blocking(
                    () -> {
                      calling.spin();
                      return null;
                    });
                release.await();
              });
      State queued = goroutine.state();
      first.stop();
      running.awaitStarted(1);
      Await.until(() -> goroutine.state() == State.RUNNING);
      running.stop();
      calling.awaitStarted(1);
      State inCall = goroutine.state();
      calling.stop();
      Await.parked(goroutine);
      release.countDown();
      goroutine.join();
      assertEquals(List.of(State.RUNNABLE, State.SYSCALL), List.of(queued, inCall));
    }
    assertEquals(State.DEAD, goroutine.state());
  }

  @Test
  void aHandleStaysDeadWhileItsStackServesAnother() throws Exception {
    Goroutine first = scheduler.spawn(() -> {});
    first.join();
    Await.parked(scheduler.spawn(() -> Go.sleep(FOREVER)));
    assertEquals(State.DEAD, first.state());
  }

  @Test
  void joinWorksFromEveryKindOfThread() throws Exception {
    CountDownLatch release = new CountDownLatch(1);
    Goroutine target = scheduler.spawn(() -> release.await());
    Callable<State> join =
        () -> {
          target.join();
          return target.state();
        };
    try (Scheduler other = Scheduler.builder().build()) {
      FutureTask<State> platform = new FutureTask<>(join);
      FutureTask<State> virtual = new FutureTask<>(join);
      List<Thread> threads =
          List.of(Thread.ofPlatform().start(platform), Thread.ofVirtual().start(virtual));
      List<Future<State>> joins =
          List.of(platform, virtual, scheduler.async(join), other.async(join));
      Await.until(() -> threads.stream().allMatch(t -> t.getState() == Thread.State.WAITING));
      release.countDown();
      for (Future<State> joined : joins) {
        assertEquals(State.DEAD, joined.get());
      }
    }
  }

  @Test
  void aTimedJoinSaysWhetherItFinished() throws Exception {
    Goroutine sleeper = scheduler.spawn(() -> Go.sleep(FOREVER));
    Body timeOut =
        () -> {
          assertFalse(sleeper.join(Duration.ofSeconds(Long.MIN_VALUE)));
          long start = System.nanoTime();
          assertFalse(sleeper.join(Duration.ofMillis(5)));
          assertTrue(System.nanoTime() - start >= 5_000_000);
        };
    timeOut.execute();
    scheduler.run(timeOut);
    sleeper.cancel();
    assertTrue(sleeper.join(Duration.ofSeconds(Long.MAX_VALUE)));
    assertTrue(sleeper.join(Duration.ZERO));
  }

  @Test
  void anInterruptEndsAJoinUnlessTheGoroutineHasFinished() throws Exception {
    Goroutine sleeper = scheduler.spawn(() -> Go.sleep(FOREVER));
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, sleeper::join);
    assertFalse(Thread.interrupted());
    sleeper.cancel();
    sleeper.join();
    Thread.currentThread().interrupt();
    sleeper.join();
    assertTrue(Thread.interrupted());
  }

  @Test
  void joiningOneselfIsRefused() throws Exception {
    CompletableFuture<Goroutine> self = new CompletableFuture<>();
    CompletableFuture<Exception> thrown = new CompletableFuture<>();
    self.complete(
        scheduler.spawn(
            () -> thrown.complete(assertThrows(Exception.class, () -> self.get().join()))));
    assertInstanceOf(IllegalStateException.class, thrown.get());
  }

  @Test
  void cancelInterruptsEveryKindOfWait() throws Exception {
    WaitGroup never = new WaitGroup();
    never.add(1);
    List<Body> waits =
        List.of(
            () -> Go.sleep(FOREVER),
            () -> Go.sleep(Duration.ofSeconds(Long.MAX_VALUE)),
            () -> Thread.sleep(FOREVER),
            () -> new CountDownLatch(1).await(),
            never::await,
            () -> {
              Go.lockOSThread();
              Go.sleep(FOREVER);
            });
    AtomicInteger interrupted = new AtomicInteger();
    for (Body wait : waits) {
      Goroutine waiter =
          scheduler.spawn(
              () -> {
                assertThrows(InterruptedException.class, wait::execute);
                interrupted.incrementAndGet();
              });
      Await.parked(waiter);
      waiter.cancel();
      waiter.join();
    }
    assertEquals(waits.size(), interrupted.get());
  }

  @Test
  void oneCancelledBeforeItStartsRunsInterrupted() throws Exception {
    AtomicBoolean interrupted = new AtomicBoolean();
    CountDownLatch cancelled = new CountDownLatch(1);
    try (Logged unused = new Logged();
        Scheduler oneThread = Schedulers.cooperative().maxThreads(1).build()) {
      oneThread.run(
          () -> {
            Go.spawn(
                    () -> {
                      interrupted.set(Thread.interrupted());
                      cancelled.countDown();
                    })
                .cancel();
          });
      cancelled.await();
    }
    assertTrue(interrupted.get());
  }

  @Test
  void aCancelThatRacesTheFinishNeverInterruptsTheNextGoroutine() throws Exception {
    AtomicInteger strangers = new AtomicInteger();
    SplittableRandom random = new SplittableRandom(1);
    WaitGroup bystanders = new WaitGroup();
    bystanders.add(10_000);
    for (int i = 0; i < 10_000; i++) {
      Goroutine victim = scheduler.spawn(() -> {});
      scheduler.spawn(
          () -> {
            Go.gosched();
            strangers.addAndGet(Thread.interrupted() ? 1 : 0);
            bystanders.done();
          });
      for (int pause = random.nextInt(200); pause > 0; pause--) {
        Thread.onSpinWait();
      }
      victim.cancel();
    }
    bystanders.await();
    assertEquals(0, strangers.get());
  }

  @Test
  void numGoroutineCountsThoseThatHaveNotFinished() throws Exception {
    List<Goroutine> sleepers =
        Stream.generate(() -> scheduler.spawn(() -> Go.sleep(FOREVER))).limit(300).toList();
    assertEquals(301, scheduler.call(Go::numGoroutine));
    for (Goroutine sleeper : sleepers) {
      sleeper.cancel();
      sleeper.join();
    }
    assertEquals(0, scheduler.numGoroutine());
  }

  @Test
  void goActsOnTheCallersSchedulerOrElseTheDefaultOne() throws Exception {
    assertSame(scheduler, scheduler.call(() -> Go.async(Go::scheduler).await()));
    assertEquals(1, scheduler.call(() -> Go.maxProcs()));
    assertNotSame(scheduler, Go.scheduler());
    assertSame(Go.scheduler(), Go.async(Go::scheduler).await());
  }

  @Test
  void propagateWrapsEveryKindOfSpawnOnTheSpawner() throws Exception {
    ThreadLocal<String> context = new ThreadLocal<>();
    UnaryOperator<Body> carry =
        body -> {
          String value = context.get();
          return () -> {
            context.set(value);
            body.execute();
          };
        };
    List<String> seen = new CopyOnWriteArrayList<>();
    Body look = () -> seen.add(context.get());
    try (Scheduler carrying = Scheduler.builder().propagate(carry).build()) {
      context.set("trace");
      carrying.spawn(look).join();
      carrying.spawn((Runnable) () -> seen.add(context.get())).join();
      carrying.spawn("named", look).join();
      seen.add(carrying.async(context::get).await());
      carrying.run(
          () -> {
            WaitGroup group = new WaitGroup();
            group.spawn(look);
            group.await();
          });
    } finally {
      context.remove();
    }
    assertEquals(Collections.nCopies(5, "trace"), seen);
  }

  @Test
  void currentIsTheCallersOwnHandle() throws Exception {
    assertNull(Go.current());
    try (Scheduler scheduler = Scheduler.builder().build()) {
      CompletableFuture<Goroutine> seen = new CompletableFuture<>();
      assertSame(scheduler.spawn(() -> seen.complete(Go.current())), seen.get());
    }
  }

  @Test
  void aTaskHasACurrentGoroutineToo() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().build()) {
      CompletableFuture<Goroutine> seen = new CompletableFuture<>();
      Task<Boolean> task =
          scheduler.async(
              () -> {
                seen.complete(Go.current());
                while (!Thread.interrupted()) {
                  LockSupport.park();
                }
                return seen.get().equals(Go.current());
              });
      Await.parked(seen.get());
      seen.get().cancel();
      seen.get().join();
      assertTrue(task.await());
    }
  }
}
