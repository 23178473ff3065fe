package io.gmp.exhaustion;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.Parallel;
import io.gmp.chan.Chan;
import io.gmp.chan.Select;
import io.gmp.context.CancelContext;
import io.gmp.context.Context;
import io.gmp.sync.ErrGroup;
import io.gmp.sync.Mutex;
import io.gmp.sync.SingleFlight;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.time.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * Calls into gmp that must, with no stack or heap left, either work or throw and change nothing.
 */
enum Operation {
  SPAWN,
  GROUP_SPAWN,
  LIMITED_SPAWN,
  LANE_SPAWN,
  LANE_CALL,
  JOIN,
  GOSCHED,
  CHECKPOINT,
  SLEEP,
  BLOCKING,
  LOCKED_YIELD,
  PARALLEL,
  AFTER_FUNC,
  TIMER_CHANNEL,
  SEND,
  TIMED_SEND,
  SELECT,
  MUTEX,
  SINGLE_FLIGHT,
  CONTEXT_CALL,
  CONTEXT_AFTER_FUNC,
  CLOSE,
  DONE,
  CANCEL,
  CANCEL_CONTEXT;

  /** The most times that a trial's attempt may return. */
  static final int SUCCESSES = 24;

  private static final Duration MOMENT = Duration.ofNanos(100_000);
  private static final Duration DAY = Duration.ofDays(1);

  /** {@code verify} is told how many attempts returned, and ends the trial's other goroutines. */
  record Trial(Body attempt, IntConsumer verify) {
    Trial(Body attempt) {
      this(attempt, unused -> {});
    }
  }

  private interface Wait<T> {
    void on(T target) throws Exception;
  }

  /** Sets the scene, from the goroutine that will make the attempts. */
  Trial prepare() {
    AtomicInteger effects = new AtomicInteger();
    Body effect = effects::incrementAndGet;
    IntConsumer onceEach =
        successes -> {
          Await.until(() -> Go.numGoroutine() == 1 && effects.get() >= successes);
          assertEquals(successes, effects.get());
        };
    WaitGroup group = new WaitGroup();
    Chan<Integer> chan = Chan.unbuffered();
    CancelContext context = Context.background().withCancel();
    return switch (this) {
      case SPAWN -> new Trial(() -> Go.spawn(effect), onceEach);
      case GROUP_SPAWN ->
          new Trial(() -> group.spawn(effect), onceEach.andThen(unused -> join(group)));
      case LIMITED_SPAWN -> takingSlots();
      case LANE_SPAWN -> entering(lane -> lane.spawn(effect), onceEach);
      case LANE_CALL -> entering(lane -> lane.call(effects::incrementAndGet), onceEach);
      case JOIN -> new Trial(() -> Go.spawn(effect).join());
      case GOSCHED -> new Trial(Go::gosched);
      case CHECKPOINT -> new Trial(Operation::checkpointForASlice);
      case SLEEP -> new Trial(() -> Go.sleep(MOMENT));
      case BLOCKING -> new Trial(() -> Go.blocking(() -> Go.spawn(effect)), onceEach);
      case LOCKED_YIELD -> new Trial(Operation::yieldLocked);
      case PARALLEL -> new Trial(() -> Parallel.invoke(Go::gosched, effect));
      case AFTER_FUNC -> new Trial(() -> Time.afterFunc(DAY, effect).stop());
      case TIMER_CHANNEL -> new Trial(() -> Time.after(MOMENT).receive());
      case SEND -> sending(chan, () -> chan.send(1));
      case TIMED_SEND -> sending(chan, () -> chan.trySend(1, DAY));
      case SELECT -> sending(chan, () -> selectSend(chan));
      case MUTEX -> contending();
      case SINGLE_FLIGHT -> flying();
      case CONTEXT_CALL ->
          new Trial(
              () -> context.run(() -> {}),
              unused -> {
                context.cancel();
                assertFalse(Thread.interrupted());
              });
      case CONTEXT_AFTER_FUNC ->
          new Trial(
              () -> context.afterFunc(effect),
              successes -> {
                context.cancel();
                onceEach.accept(successes);
              });
      case CLOSE -> releasing(Chan::unbuffered, Chan::receive, Chan::close);
      case DONE -> releasing(Operation::groupOfOne, WaitGroup::await, WaitGroup::done);
      case CANCEL ->
          releasing(() -> Go.spawn(() -> Go.sleep(DAY)), Goroutine::join, Goroutine::cancel);
      case CANCEL_CONTEXT ->
          releasing(
              () -> Context.background().withTimeout(DAY),
              timed -> timed.done().receive(),
              CancelContext::cancel);
    };
  }

  private static void join(WaitGroup group) {
    Body await = group::await;
    await.run();
  }

  /** No member ends before the count, so the slots that are left show how many were taken. */
  private static Trial takingSlots() {
    ErrGroup group = ErrGroup.of(Context.background(), 2 * SUCCESSES);
    Body member = () -> Go.sleep(DAY);
    return new Trial(
        () -> group.trySpawn(member),
        successes -> {
          int left = 0;
          while (group.trySpawn(member)) {
            left++;
          }
          group.close();
          assertEquals(2 * SUCCESSES - successes, left);
        });
  }

  /** A place that was not freed keeps the next entry waiting, and any count the name in use. */
  private static Trial entering(Wait<Lane> enter, IntConsumer verify) {
    Lane.Builder builder = Go.scheduler().lane("lane").maxProcs(1).limit(1);
    Lane lane = builder.build();
    return new Trial(
        () -> enter.on(lane),
        successes -> {
          verify.accept(successes);
          lane.close();
          Await.until(() -> lane.stats().goroutines() == 0);
          builder.build();
        });
  }

  /** A flight that never landed makes the next call throw. */
  private static Trial flying() {
    SingleFlight<String, String> flights = new SingleFlight<>();
    return new Trial(() -> flights.call("key", () -> "value"));
  }

  private static void checkpointForASlice() {
    for (long start = System.nanoTime(); System.nanoTime() - start < 500_000; ) {
      Go.checkpoint();
    }
  }

  private static void yieldLocked() {
    Go.lockOSThread();
    try {
      Go.gosched();
    } finally {
      Go.unlockOSThread();
    }
  }

  private static void selectSend(Chan<Integer> chan) throws InterruptedException {
    Select select = new Select();
    select.send(chan).set(1);
    select.await(DAY);
  }

  private static WaitGroup groupOfOne() {
    WaitGroup group = new WaitGroup();
    group.add(1);
    return group;
  }

  /** The peer shares the heap. A receive that finds no memory has taken nothing. */
  private static Integer receiveDespiteShortage(Chan<Integer> chan) throws InterruptedException {
    while (true) {
      try {
        return chan.receive();
      } catch (OutOfMemoryError e) {
        // There will be room again.
      }
    }
  }

  private static Trial sending(Chan<Integer> chan, Body send) {
    AtomicInteger received = new AtomicInteger();
    Await.parked(
        Go.spawn(
            () -> {
              while (receiveDespiteShortage(chan) != null) {
                received.incrementAndGet();
              }
            }));
    return new Trial(
        send,
        successes -> {
          chan.close();
          Await.until(() -> Go.numGoroutine() == 1);
          assertEquals(successes, received.get());
        });
  }

  private static Trial contending() {
    Mutex mutex = new Mutex();
    Body visit =
        () -> {
          mutex.lock();
          try {
            Go.gosched();
          } finally {
            mutex.unlock();
          }
        };
    Goroutine rival =
        Go.spawn(
            () -> {
              while (!Thread.interrupted()) {
                visit.execute();
              }
            });
    return new Trial(visit, unused -> rival.cancel());
  }

  /**
   * Each attempt releases the next of a row of waiters, and nothing else ever releases that one.
   */
  private static <T> Trial releasing(Supplier<T> targets, Wait<T> wait, Consumer<T> release) {
    List<T> left = new ArrayList<>();
    for (int i = 0; i < SUCCESSES; i++) {
      T target = targets.get();
      left.add(target);
      Await.parked(Go.spawn(() -> wait.on(target)));
    }
    int[] released = {0};
    return new Trial(
        () -> {
          release.accept(left.get(released[0]));
          released[0]++;
        },
        successes -> left.subList(successes, SUCCESSES).forEach(release));
  }
}
