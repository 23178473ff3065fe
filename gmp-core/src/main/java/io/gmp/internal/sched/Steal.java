package io.gmp.internal.sched;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * How one P takes work from the others: four rounds in random order, half a ring at a time. The
 * last round also fires a victim's due timers, and may take its runnext. An idle P is passed over
 * unless it has timers. For the P's owner only.
 *
 * <p>Runnext is usually about to run where it is, so it is taken only from a P that does not switch
 * for a few microseconds. A P that does switch is running a runnext chain, such as two goroutines
 * on a channel. The thief then naps but stays a spinner, so the chain need not wake it at each
 * link. Any other P does wake it.
 *
 * <p>A few goroutines behind a fast chain usually belong to it, as a select's producers do, and
 * moving one would drag the rest from core to core. They are taken too, but only after a nap.
 */
final class Steal {
  /** The longest ring that may be left behind a fast chain for the length of a nap. */
  static final int FEW = 8;

  /** The switches within the grace period that make a chain fast. */
  private static final int FAST = 4;

  private static final int ROUNDS = 4;
  private static final long RUNNEXT_GRACE_NANOS = 3_000;

  /** Each is greater than any number of Ps, and so is a stride that visits them all. */
  private static final int[] PRIMES = {1031, 1223, 1427, 1621, 1823, 2027, 2237, 2437};

  private final P thief;
  private final Procs procs;
  private final Timers timers;
  private final Lanes lanes;
  private final Idle idle;
  private final Probes probes;

  /** True until the first nap: do not yet steal from a P that has few queued and switches fast. */
  private boolean sparesShortRings;

  /** Whether the last attempt met a P that is running a runnext chain. */
  private boolean sawChain;

  Steal(Engine engine, P thief) {
    this.thief = thief;
    procs = engine.procs;
    timers = engine.timers;
    lanes = engine.lanes;
    idle = engine.idle;
    probes = engine.probes;
  }

  /** Begins a search, which may make several attempts. */
  void begin(boolean spareShortRings) {
    sparesShortRings = spareShortRings;
  }

  /** Returns a stolen goroutine. Null may also mean that a timer put one in the thief's queue. */
  @Nullable G fromOthers() {
    P[] victims = procs.inUse();
    for (int round = 1; round <= ROUNDS; round++) {
      int random = ThreadLocalRandom.current().nextInt(1 << 24);
      int stride = PRIMES[random % PRIMES.length];
      int start = random / PRIMES.length;
      for (int i = 0; i < victims.length; i++) {
        int id = (start + i * stride) % victims.length;
        P victim = victims[id];
        boolean last = round == ROUNDS;
        if (last && procs.timed.contains(id) && timers.fireNow(victim) && !thief.queue.isEmpty()) {
          return null;
        }
        G g = !procs.idle.contains(id) && isOpen(victim, last) ? from(victim, last) : null;
        if (g != null && (!Lanes.armed() || serveLaneOf(g))) {
          thief.steals++;
          if (Probes.armed()) {
            probes.stole(thief, victim);
          }
          return g;
        }
      }
    }
    return null;
  }

  /** Background work is left for the last round, and for after preempted goroutines. */
  private boolean isOpen(P victim, boolean lastRound) {
    if (victim == thief || !victim.mayBeStolenFrom()) {
      return false;
    }
    return !Lanes.armed()
        || !victim.lane.settings.background()
        || (lastRound && !lanes.chooser.foregroundWaits());
  }

  /**
   * Makes the thief serve the lane of what it has stolen or, if it may not, gives all of it back.
   */
  private boolean serveLaneOf(G stolen) {
    LaneState lane = lanes.queuing(stolen);
    if (lanes.chooser.tryServe(thief, lane)) {
      return true;
    }
    thief.queue.giveBackTo(lane.queue);
    lane.queue.add(stolen);
    idle.wakeP();
    return false;
  }

  private @Nullable G from(P victim, boolean lastRound) {
    RunQueue queue = victim.queue;
    G g = sparesShortRings && queue.size() <= FEW ? null : thief.queue.stealHalf(queue);
    if (g != null || !lastRound || queue.isEmpty()) {
      return g;
    }
    int before = victim.progress();
    Clock.spinFor(RUNNEXT_GRACE_NANOS);
    int switches = victim.progress() - before;
    g = switches < FAST ? thief.queue.stealHalf(victim.queue) : null;
    boolean chain = g == null && switches != 0 && victim.queue.size() <= FEW;
    sawChain |= chain;
    if (victim.runsChain != chain) {
      victim.runsChain = chain;
    }
    return g == null && switches == 0 ? victim.queue.pollNext() : g;
  }

  /** Called after an attempt that found nothing. Returns whether to nap before the next. */
  boolean wantsNap() {
    if (!sawChain) {
      return false;
    }
    sawChain = false;
    sparesShortRings = false;
    return true;
  }
}
