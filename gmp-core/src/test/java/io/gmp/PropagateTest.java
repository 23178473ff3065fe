package io.gmp;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.chan.Chan;
import io.gmp.context.Context;
import io.gmp.sync.ErrGroup;
import io.gmp.sync.WaitGroup;
import io.gmp.time.Time;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link Scheduler.Builder#propagate}, for every way there is to start a goroutine. */
class PropagateTest {
  private static final ThreadLocal<String> REQUEST = new ThreadLocal<>();
  private static final ThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

  interface Start<T> {
    void accept(T work) throws Exception;
  }

  /** Each has its body run once, by another goroutine of the caller's scheduler. */
  @SuppressWarnings({"ImmutableEnumChecker", "FutureReturnValueIgnored"})
  enum Kind {
    SPAWN(body -> Go.spawn(body)),
    SPAWN_RUNNABLE(body -> Go.spawn(new FutureTask<>(body, 1))),
    SPAWN_NAMED(body -> Go.spawn("named", body)),
    ASYNC(body -> Go.async(callable(body))),
    RUN(body -> Go.scheduler().run(body)),
    CALL(body -> Go.scheduler().call(callable(body))),
    WAIT_GROUP(body -> new WaitGroup().spawn(body)),
    ERR_GROUP(body -> ErrGroup.of(Context.background()).spawn(body)),
    ERR_GROUP_TRY(body -> ErrGroup.of(Context.background(), 1).trySpawn(body)),
    TIMER(body -> Time.afterFunc(Duration.ofMillis(1), body)),
    CONTEXT(body -> Context.background().withTimeout(Duration.ofMillis(1)).afterFunc(body)),
    ENDED_CONTEXT(body -> Context.background().withTimeout(Duration.ZERO).afterFunc(body)),
    EXECUTE(body -> Go.scheduler().newExecutor().execute(body)),
    SUBMIT(body -> Go.scheduler().newExecutor().submit(body)),
    SUBMIT_WITH_RESULT(body -> Go.scheduler().newExecutor().submit(body, 1)),
    SUBMIT_CALLABLE(body -> Go.scheduler().newExecutor().submit(callable(body))),
    INVOKE_ALL(body -> Go.scheduler().newExecutor().invokeAll(List.of(callable(body)))),
    TIMED_INVOKE_ALL(
        body -> Go.scheduler().newExecutor().invokeAll(List.of(callable(body)), 1, HOURS)),
    INVOKE_ANY(body -> Go.scheduler().newExecutor().invokeAny(List.of(callable(body)))),
    TIMED_INVOKE_ANY(
        body -> Go.scheduler().newExecutor().invokeAny(List.of(callable(body)), 1, HOURS)),
    THREAD_FACTORY(body -> Go.scheduler().threadFactory().newThread(body).start()),
    PARALLEL_INVOKE(body -> asSecondPiece(body, pair -> Parallel.invoke(pair.get(0), pair.get(1)))),
    PARALLEL_FOR_EACH(
        body -> asSecondPiece(body, pair -> Parallel.forEach(0, 2, i -> pair.get(i).execute()))),
    PARALLEL_MAP(body -> asSecondPiece(body, pair -> Parallel.map(pair, b -> callable(b).call()))),
    PARALLEL_MAP_ON_WORKERS(body -> Parallel.map(List.of(callable(body)), 1, Callable::call));

    final Start<Body> start;

    Kind(Start<Body> start) {
      this.start = start;
    }
  }

  private static Callable<Object> callable(Body body) {
    return Executors.callable(body);
  }

  /** Gives {@code call} two pieces. One that stays on the caller waits for one that has moved. */
  private static void asSecondPiece(Body body, Start<List<Body>> call) throws Exception {
    Thread caller = Thread.currentThread();
    var claimed = new AtomicBoolean();
    var moved = new CountDownLatch(1);
    Body piece =
        () -> {
          if (Thread.currentThread().equals(caller)) {
            moved.await();
          } else if (!claimed.getAndSet(true)) {
            body.execute();
            moved.countDown();
          }
        };
    call.accept(List.of(piece, piece));
  }

  private static Body carryRequest(Body body) {
    String request = REQUEST.get();
    return () -> {
      REQUEST.set(request + ">"); // One mark for each wrapper that was applied.
      body.execute();
    };
  }

  private static Scheduler schedulerWith(UnaryOperator<Body> propagator) {
    return Scheduler.builder().maxProcs(2).propagate(propagator).build();
  }

  @ParameterizedTest
  @EnumSource
  void theSpawnersContextIsCarriedOnce(Kind kind) throws InterruptedException {
    assertCarried(kind, () -> {});
  }

  /** Such a spawner takes another path: its child gets a thread of its own. */
  @ParameterizedTest
  @EnumSource
  void alsoFromASpawnerWithInheritableLocals(Kind kind) throws InterruptedException {
    assertCarried(kind, () -> INHERITED.set("present"));
  }

  private static void assertCarried(Kind kind, Runnable setUp) throws InterruptedException {
    var wrappings = new AtomicInteger();
    UnaryOperator<Body> counting =
        body -> {
          wrappings.incrementAndGet();
          return carryRequest(body);
        };
    record Seen(String request, Thread thread) {}
    Chan<Seen> reports = Chan.buffered(1);
    try (var scheduler = schedulerWith(counting)) {
      scheduler.run(
          () -> {
            setUp.run();
            REQUEST.set("at the spawn");
            wrappings.set(0);
            kind.start.accept(() -> reports.send(new Seen(REQUEST.get(), Thread.currentThread())));
            REQUEST.set("later");
            Seen seen = reports.receive();
            assertNotSame(Thread.currentThread(), seen.thread);
            if (kind.name().startsWith("PARALLEL")) { // A helper may recruit the next one.
              assertTrue(seen.request.matches("at the spawn>+"), seen.request);
            } else {
              assertEquals("at the spawn>", seen.request);
              assertEquals(1, wrappings.get());
            }
          });
    }
  }

  @ParameterizedTest
  @EnumSource
  void aPropagatorThatThrowsFailsTheSpawnAndNothingRuns(Kind kind) throws InterruptedException {
    var refusal = new IllegalStateException("refused");
    var ran = new AtomicBoolean();
    var scheduler =
        schedulerWith(
            body -> {
              if (REQUEST.get() != null) {
                throw refusal;
              }
              return body;
            });
    scheduler.run(
        () -> {
          REQUEST.set("refuse");
          assertSame(
              refusal, assertThrows(Exception.class, () -> kind.start.accept(() -> ran.set(true))));
        });
    assertTrue(scheduler.close(Duration.ofHours(1)));
    assertFalse(ran.get());
  }

  @Test
  void aPlainThreadsContextReachesGrandchildren() throws InterruptedException {
    REQUEST.set("outside");
    try (var scheduler = schedulerWith(PropagateTest::carryRequest)) {
      assertEquals("outside>>", scheduler.call(() -> Go.async(REQUEST::get).await()));
    } finally {
      REQUEST.remove();
    }
  }

  @Test
  void aTimerThatIsResetRunsItsOneWrapperAgain() throws InterruptedException {
    Chan<String> seen = Chan.unbuffered();
    try (var scheduler = schedulerWith(PropagateTest::carryRequest)) {
      scheduler.run(
          () -> {
            REQUEST.set("first");
            var timer = Time.afterFunc(Duration.ZERO, () -> seen.send(REQUEST.get()));
            assertEquals("first>", seen.receive());
            REQUEST.set("second");
            timer.reset(Duration.ZERO);
            assertEquals("first>", seen.receive());
          });
    }
  }

  @Test
  void everyPieceOfADeepRecursionSeesTheContextOfItsOwnFork() throws InterruptedException {
    try (var scheduler = schedulerWith(PropagateTest::carryRequest)) {
      scheduler.run(() -> descend("", 9));
    }
  }

  private static void descend(String path, int levels) throws InterruptedException {
    if (levels == 0) {
      Go.sleep(Duration.ofNanos(1)); // Leaves the P idle, to take what is on offer.
      return;
    }
    String outer = REQUEST.get();
    REQUEST.set(path);
    Parallel.invoke(
        () -> descend(path + "l", levels - 1),
        () -> {
          assertEquals(path, REQUEST.get().replace(">", ""));
          descend(path + "r", levels - 1);
        });
    REQUEST.set(outer);
  }

  @Test
  void aContextsCallbackKeepsItsWrapperAfterItsSchedulerHasClosed() throws InterruptedException {
    var context = Context.background().withCancel();
    Chan<String> seen = Chan.buffered(1);
    try (var scheduler = schedulerWith(PropagateTest::carryRequest)) {
      scheduler.run(
          () -> {
            REQUEST.set("registrar");
            context.afterFunc(() -> seen.send(String.valueOf(REQUEST.get())));
          });
    }
    context.cancel();
    assertEquals("registrar>", seen.receive());
  }

  @Test
  void aWrapperSeesAMembersFailureAndItsOwnFailsTheGroup() throws InterruptedException {
    var original = new IllegalStateException("from the member");
    var replacement = new IllegalArgumentException("from the wrapper");
    var caught = new AtomicReference<Throwable>();
    UnaryOperator<Body> translating =
        body ->
            () -> {
              try {
                body.execute();
              } catch (IllegalStateException e) {
                caught.set(e);
                throw replacement;
              }
            };
    try (var scheduler = schedulerWith(translating)) {
      Throwable thrown =
          scheduler.call(
              () -> {
                var group = ErrGroup.of(Context.background());
                group.spawn(
                    () -> {
                      throw original;
                    });
                return assertThrows(RuntimeException.class, group::await);
              });
      assertSame(original, caught.get());
      assertSame(replacement, thrown);
    }
  }
}
