package io.gmp.lane;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.chan.Chan;
import io.gmp.context.CancelContext;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.sim.Simulation;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.time.GoTimer;
import io.gmp.time.Time;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A callback runs in the lane of the code that asked for it, whoever sets it off. */
@SuppressWarnings("FutureReturnValueIgnored")
final class CallbackLaneTest {
  private static final Duration MOMENT = Duration.ofMillis(1);
  private static final Duration DAY = Duration.ofDays(1);

  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
  private final Lane asker = scheduler.lane("asker").limit(1).maxWaiting(0).maxProcs(1).build();
  private final Lane other = scheduler.lane("other").build();
  private final Chan<String> seen = Chan.unbounded();

  enum Kind {
    TIMER {
      @Override
      Body prepare(Body callback) {
        GoTimer timer = Time.afterFunc(DAY, callback);
        return () -> timer.reset(MOMENT);
      }
    },
    CONTEXT {
      @Override
      Body prepare(Body callback) {
        CancelContext context = Context.background().withCancel();
        context.afterFunc(callback);
        return context::cancel;
      }
    },
    STAGE {
      @Override
      Body prepare(Body callback) {
        Chan<Object> end = Chan.unbuffered();
        Go.async(end::receive).toCompletableFuture().thenRun(callback);
        return end::close;
      }
    };

    /** Asks for the callback, and returns what sets it off. */
    abstract Body prepare(Body callback);
  }

  @AfterEach
  void close() {
    scheduler.close();
  }

  private static String here() {
    return Engine.current().lanes().of(G.current()).settings().name();
  }

  private void see() {
    seen.trySend(here());
  }

  @ParameterizedTest
  @EnumSource
  void itRunsInTheAskersLane(Kind kind) throws Exception {
    other.spawn(asker.call(() -> kind.prepare(this::see)));
    assertEquals("asker", seen.receive());
    other.spawn(scheduler.call(() -> kind.prepare(this::see)));
    assertEquals("default", seen.receive());
    Await.until(() -> asker.stats().goroutines() + other.stats().goroutines() == 0);
  }

  @ParameterizedTest
  @EnumSource
  void neitherAFullLaneNorAClosedOneRefusesIt(Kind kind) throws Exception {
    Body whileFull = asker.call(() -> kind.prepare(this::see));
    Body afterClose = asker.call(() -> kind.prepare(this::see));
    Task<Object> holder = asker.async(Chan.unbuffered()::receive);
    whileFull.execute();
    assertEquals("asker", seen.receive());
    holder.cancel(true);
    asker.close();
    afterClose.execute();
    assertEquals("asker", seen.receive());
    assertEquals(0, asker.stats().rejected());
  }

  @ParameterizedTest
  @EnumSource
  void itKeepsToTheCap(Kind kind) throws Exception {
    Body setOff = asker.call(() -> kind.prepare(this::see));
    try (Hogs hogs = new Hogs()) {
      asker.spawn(hogs::spin);
      hogs.awaitStarted(1);
      setOff.execute();
      Await.until(() -> asker.stats().runnable() > 0);
      assertEquals(0, scheduler.call(seen::size));
    }
    assertEquals("asker", seen.receive());
  }

  @Test
  void aStageFollowsWhoeverAskedForTheFutureAndNotTheTask() throws Exception {
    Chan<Object> end = Chan.unbuffered();
    Task<Object> task = other.async(end::receive);
    CompletableFuture<String> asked =
        asker.call(() -> task.toCompletableFuture().thenApply(none -> here()));
    CompletableFuture<String> plain = task.toCompletableFuture().thenApply(none -> here());
    end.close();
    Await.until(() -> asked.isDone() && plain.isDone()); // A get could run the stage itself.
    assertEquals("asker", asked.get());
    assertEquals("default", plain.get());
  }

  @Test
  void aSharedExecutorRunsEachTaskInItsCallersLane() throws Exception {
    try (var executor = other.call(scheduler::newScheduledExecutor)) {
      assertEquals("asker", asker.call(() -> executor.submit(CallbackLaneTest::here)).get());
      assertEquals(
          "asker",
          asker.call(() -> executor.schedule(CallbackLaneTest::here, 1, MILLISECONDS)).get());
      assertEquals("default", executor.schedule(CallbackLaneTest::here, 1, MILLISECONDS).get());
    }
  }

  @Test
  void aPeriodicTaskStaysInItsLaneAfterThatHasClosedAndLostItsName() throws Exception {
    try (var executor = scheduler.newScheduledExecutor()) {
      Future<?> periodic =
          asker.call(() -> executor.scheduleWithFixedDelay(this::see, 1, 1, MILLISECONDS));
      asker.close();
      Await.until(this::nameIsFree);
      for (int runs = seen.size() + 3; runs > 0; runs--) {
        assertEquals("asker", seen.receive());
      }
      assertFalse(periodic.isDone());
    }
  }

  private boolean nameIsFree() {
    try {
      scheduler.lane("asker").build();
      return true;
    } catch (IllegalArgumentException inUse) {
      return false;
    }
  }

  /** The timer itself belongs to no lane. */
  @Test
  void aDeadlineInterruptsALaneThatIsAtItsCap() throws Exception {
    Context.Action<RuntimeException> spin =
        () -> {
          while (!Thread.interrupted()) {
            Thread.onSpinWait();
          }
          throw new InterruptedException();
        };
    Body limited = () -> Context.background().withTimeout(MOMENT.multipliedBy(20)).run(spin);
    asker.call(() -> assertThrows(DeadlineExceededException.class, limited::execute));
  }

  @Test
  void aSimulationAgrees() throws Exception {
    Simulation.explore(
        10,
        () -> {
          Lane lane = Go.scheduler().lane("simulated").limit(1).build();
          Chan<String> names = Chan.unbounded();
          for (Kind kind : Kind.values()) {
            lane.call(() -> kind.prepare(() -> names.send(here()))).execute();
            assertEquals("simulated", names.receive());
          }
        });
  }
}
