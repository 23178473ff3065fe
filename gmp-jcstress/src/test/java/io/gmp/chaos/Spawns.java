package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Parallel;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.chan.Chan;
import io.gmp.chan.ReceiveChan;
import io.gmp.sync.WaitGroup;
import io.gmp.time.Time;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** Acts about how goroutines begin and end. */
final class Spawns {
  /** The one failure that may reach the panic handler. */
  static final class PlannedPanic extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final ThreadLocal<Integer> RESIDUE = new ThreadLocal<>();

  private Spawns() {}

  static void tree(Round round, SplittableRandom random) throws Exception {
    int size = Dice.oneOf(random, 3, 30, 1_000);
    Tally ran = new Tally(size);
    round.scheduler.run(() -> node(ran, 0, size, random));
    ran.assertComplete();
  }

  private static void node(Tally ran, int from, int to, SplittableRandom random) throws Exception {
    assertNull(RESIDUE.get());
    RESIDUE.set(from);
    WaitGroup children = new WaitGroup();
    int widest = random.nextBoolean() ? 2 : to - from;
    for (int start = from + 1; start < to; ) {
      int first = start;
      int end = Math.min(to, first + 1 + random.nextInt(widest));
      SplittableRandom own = random.split();
      children.spawn(() -> node(ran, first, end, own));
      start = end;
    }
    Dice.dawdle(random);
    children.await();
    assertEquals(from, RESIDUE.get());
    ran.mark(from);
  }

  /** Sizes around one catch a scheduler going idle; the others overflow and renew the ring. */
  static void bursts(Round round, SplittableRandom random) throws Exception {
    Cast cast = new Cast(round, random);
    cast.add(
        random.nextInt(1, 4),
        own -> {
          int size = Dice.oneOf(own, 1, 1, 2, 2, 3, 300, 300, 20_000);
          for (int left = size < 10 ? 50 : 1; left > 0; left--) {
            burst(round.scheduler, size);
            Dice.compute(own.nextInt(30_000));
          }
        });
    cast.join();
  }

  private static void burst(Scheduler scheduler, int size) throws InterruptedException {
    Tally ran = new Tally(size);
    CountDownLatch done = new CountDownLatch(size);
    for (int i = 0; i < size; i++) {
      int index = i;
      scheduler.spawn(
          () -> {
            ran.mark(index);
            done.countDown();
          });
    }
    done.await();
    ran.assertComplete();
  }

  /** A cancel ends any wait, and never reaches the next user of the stack. */
  static void cancels(Round round, SplittableRandom random) throws Exception {
    for (int i = 0; i < 20; i++) {
      Body body = random.nextBoolean() ? () -> {} : endlessWait(random);
      Goroutine target = round.scheduler.spawn(body);
      Task<Boolean> bystander =
          round.scheduler.async(
              () -> {
                Go.gosched();
                return Thread.interrupted();
              });
      Dice.dawdle(random);
      target.cancel();
      target.join();
      assertFalse(bystander.await(), "a cancel reached another goroutine");
    }
  }

  private static Body endlessWait(SplittableRandom random) {
    Duration day = Duration.ofDays(1);
    List<Body> waits =
        List.of(
            () -> Go.sleep(day),
            () -> Thread.sleep(day),
            () -> Chan.unbuffered().receive(),
            () -> Chan.unbuffered().trySend(1, day),
            () -> Time.after(day).receive(),
            () -> new CountDownLatch(1).await(),
            () -> Go.blocking(() -> Chan.unbuffered().receive()));
    return waits.get(random.nextInt(waits.size()));
  }

  static void panics(Round round, SplittableRandom random) throws Exception {
    for (int i = 0; i < 10; i++) {
      SplittableRandom own = random.split();
      Body failing =
          () -> {
            Dice.dawdle(own);
            throw new PlannedPanic();
          };
      switch (random.nextInt(3)) {
        case 0 -> round.scheduler.spawn(failing).join();
        case 1 -> round.scheduler.spawn(Go::exit).join();
        default -> assertThrows(PlannedPanic.class, () -> round.scheduler.run(failing));
      }
    }
  }

  static void parallel(Round round, SplittableRandom random) throws Exception {
    int size = Dice.oneOf(random, 2, 20, 500);
    long seed = random.nextLong();
    Tally ran = new Tally(2 * size);
    round.scheduler.run(
        () ->
            Parallel.forEach(
                0,
                size,
                i -> {
                  Dice.dawdle(new SplittableRandom(seed + i));
                  Parallel.invoke(() -> ran.mark(2 * i), () -> ran.mark(2 * i + 1));
                }));
    ran.assertComplete();
  }

  /** Each spawn that races a close is refused or runs, and the scheduler's timers outlive it. */
  static void close(Round round, SplittableRandom random) throws Exception {
    Scheduler doomed = Scheduler.builder().maxProcs(Round.chooseProcs(random)).build();
    Duration delay = Dice.brief(random).multipliedBy(4);
    ReceiveChan<?> bequeathed = doomed.call(() -> Time.after(delay));
    AtomicInteger accepted = new AtomicInteger();
    AtomicInteger ran = new AtomicInteger();
    Cast cast = new Cast(round, random);
    cast.add(own -> bequeathed.receive());
    cast.add(own -> doomed.maxProcs(Round.chooseProcs(own)));
    cast.add(2, own -> accepted.addAndGet(spawnUntilRefused(doomed, ran, own)));
    Go.sleep(Dice.brief(random));
    if (random.nextBoolean()) {
      doomed.close(Dice.brief(random));
    }
    doomed.close();
    int ranByTheClose = ran.get();
    cast.join();
    assertEquals(accepted.get(), ranByTheClose);
  }

  private static int spawnUntilRefused(Scheduler doomed, AtomicInteger ran, SplittableRandom random)
      throws InterruptedException {
    int accepted = 0;
    try {
      for (; accepted < 100; accepted++) {
        Body wait = endlessWait(random);
        doomed.spawn(
            () -> {
              Go.spawn(ran::incrementAndGet);
              wait.execute();
            });
        Dice.dawdle(random);
      }
    } catch (RejectedExecutionException closed) {
      // It is not counted.
    }
    return accepted;
  }
}
