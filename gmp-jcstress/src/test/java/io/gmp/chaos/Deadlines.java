package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.context.CancelContext;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.sync.ErrGroup;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Acts in which a deadline comes when no P is free to deliver it. */
final class Deadlines {
  private Deadlines() {}

  /** The members queue behind each other's loops, and only the deadline ends a loop. */
  static void behindLoops(Round round, SplittableRandom random) throws Exception {
    int members = Dice.oneOf(random, 1, 4, 40, 300);
    AtomicInteger ended = new AtomicInteger();
    Cast cast = new Cast(round, random);
    cast.addGoroutines(
        1,
        own -> {
          try (CancelContext context = Context.background().withTimeout(Dice.brief(own));
              ErrGroup group = ErrGroup.of(context)) {
            for (int i = 0; i < members; i++) {
              group.spawn(
                  () -> {
                    loopUntilInterrupted(round);
                    ended.incrementAndGet();
                  });
            }
            group.await();
          }
        });
    cast.join();
    assertEquals(members, ended.get());
  }

  /** Each call has a deadline of its own, and leaves its thread's flag clear. */
  static void inCalls(Round round, SplittableRandom random) throws Exception {
    Cast cast = new Cast(round, random);
    cast.addGoroutines(
        Dice.oneOf(random, 1, 2, 8),
        own -> {
          try (CancelContext context = Context.background().withTimeout(Dice.brief(own))) {
            Context.Action<RuntimeException> loop =
                () -> {
                  loopUntilInterrupted(round);
                  throw new InterruptedException();
                };
            assertThrows(DeadlineExceededException.class, () -> context.withCancel().run(loop));
          }
          assertFalse(Thread.interrupted());
        });
    cast.join();
  }

  /** The deadline comes before, during or after the close of the scheduler that has its timer. */
  static void acrossAClose(Round round, SplittableRandom random) throws Exception {
    Duration timeout = Dice.brief(random).multipliedBy(4);
    Cast cast = new Cast(round, random);
    try (Scheduler closing = Scheduler.builder().maxProcs(1).build()) {
      Context context = closing.call(() -> Context.background().withTimeout(timeout).withCancel());
      cast.add(2, own -> context.done().receive());
    }
    cast.join();
  }

  /** Without time slices, nothing fires a timer while a loop holds its P, so the loop yields. */
  private static void loopUntilInterrupted(Round round) {
    while (!Thread.currentThread().isInterrupted()) {
      if (!round.preempts) {
        Go.gosched();
      }
    }
  }
}
