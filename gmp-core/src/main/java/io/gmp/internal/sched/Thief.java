package io.gmp.internal.sched;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Takes work from other Ps: four rounds in random order, half a ring at a time. The last round also
 * fires a victim's due timers, and may take its runnext.
 *
 * <p>Runnext is usually about to run where it is, so it is taken only from a P that does not switch
 * for a few microseconds. A P that does switch is running a chain, such as two goroutines on a
 * channel. The thief then naps but stays a spinner, which spares the chain a wake-up at every link.
 *
 * <p>A few goroutines behind a quick chain usually belong to it, as a select's producers do, and
 * moving one drags the rest from core to core. They are taken too, but only after a nap.
 */
final class Thief {
  /** The longest ring that may be left behind a quick chain for the length of a nap. */
  static final int FEW = 8;

  /** The switches within the grace period that make a chain quick. */
  private static final int QUICK = 4;

  private static final int ROUNDS = 4;
  private static final long RUNNEXT_GRACE_NANOS = 3_000;

  /** Keeps a spinner off the cache lines that a producer is writing. */
  private static final long PAUSE_NANOS = 1_000;

  /** Each is greater than any number of Ps, and so is a stride that visits them all. */
  private static final int[] PRIMES = {1031, 1223, 1427, 1621, 1823, 2027, 2237, 2437};

  private Thief() {}

  /** Returns a stolen goroutine. Null may also mean that a timer put one in {@code p}'s queue. */
  static @Nullable G steal(Engine engine, M m, P p) {
    P[] procs = engine.procs;
    for (int round = 1; round <= ROUNDS; round++) {
      int random = ThreadLocalRandom.current().nextInt(1 << 24);
      int stride = PRIMES[random % PRIMES.length];
      int start = random / PRIMES.length;
      for (int i = 0; i < procs.length; i++) {
        P victim = procs[(start + i * stride) % procs.length];
        if (round == ROUNDS && engine.timers.fireNow(victim) && !p.queue.isEmpty()) {
          return null;
        }
        G g = victim == p ? null : stealFrom(victim, m, p, round == ROUNDS);
        if (g != null) {
          p.steals++;
          if (Probes.armed()) {
            engine.probes.stole(p, victim);
          }
          return g;
        }
      }
    }
    return null;
  }

  private static @Nullable G stealFrom(P victim, M m, P p, boolean lastRound) {
    RunQueue queue = victim.queue;
    G g = m.patient && queue.size() <= FEW ? null : p.queue.stealHalf(queue);
    if (g != null || !lastRound || queue.isEmpty()) {
      return g;
    }
    int before = victim.progress();
    Clock.spinFor(RUNNEXT_GRACE_NANOS);
    int switches = victim.progress() - before;
    g = switches < QUICK ? p.queue.stealHalf(victim.queue) : null;
    if (g != null || switches == 0) {
      return g != null ? g : victim.queue.pollNext();
    }
    m.sawChain = victim.queue.size() <= FEW;
    return null;
  }

  /** Waits a moment between two searches, and returns the time. */
  static long pause() {
    return Clock.spinFor(PAUSE_NANOS);
  }
}
