package io.gmp.chaos;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.context.CancelContext;
import io.gmp.context.Context;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;

/** Small random things that every act does. */
final class Dice {
  private Dice() {}

  static int oneOf(SplittableRandom random, int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Returns up to 2 ms, with every order of magnitude as likely. */
  static Duration brief(SplittableRandom random) {
    return Duration.ofNanos(random.nextInt(1 << random.nextInt(8, 22)));
  }

  /** Uses the CPU, with no safe point. */
  static void compute(long nanos) {
    for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
      Thread.onSpinWait();
    }
  }

  /** Now and then gives way, or leaves a stray permit. */
  static void dawdle(SplittableRandom random) throws InterruptedException {
    switch (random.nextInt(32)) {
      case 0, 1 -> Go.gosched();
      case 2 -> Go.sleep(brief(random));
      case 3 -> Thread.sleep(brief(random));
      case 4 -> Go.blocking(random::nextInt);
      case 5 -> LockSupport.unpark(Thread.currentThread());
      case 6 -> compute(random.nextInt(20_000));
      default -> {}
    }
  }

  /** Runs {@code wait}, and interrupts it if it takes more than a moment. */
  static void impatiently(SplittableRandom random, Body wait) throws Exception {
    try (CancelContext context = Context.background().withTimeout(brief(random))) {
      context.call(
          () -> {
            wait.execute();
            return true;
          });
    } catch (CancellationException interrupted) {
      // The caller knows from its own state how far the wait got.
    }
  }
}
