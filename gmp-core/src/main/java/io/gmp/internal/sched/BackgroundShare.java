package io.gmp.internal.sched;

/**
 * Says when background lanes may have a P: while a core is spare, or on a credit that grows by 2 %
 * of the busy Ps' time. Written under the lock of {@link LaneChooser}, and read without.
 *
 * <p>A background overrun has a core whatever the scheduler wants. While there are any the credit
 * only trickles, but it never stops: other background goroutines may hold locks.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
final class BackgroundShare {
  private static final int PERCENT = 2;

  /** The credit grows this many times more slowly for each background overrun. */
  private static final int SLOWDOWN_PER_OVERRUN = 10;

  /** Bounds both what the background saves up, and what it owes for time that nobody wanted. */
  private static final long MAX_CREDIT_NANOS_PER_PROC = 2_000_000;

  private final Procs procs;

  private volatile long creditNanos;

  /** The Ps that serve background lanes. */
  private volatile int serving;

  private volatile int allOverruns;
  private int backgroundOverruns;

  BackgroundShare(Procs procs) {
    this.procs = procs;
  }

  long creditNanos() {
    return creditNanos;
  }

  /** Returns whether it goes ahead of other work. Turns in progress have yet to be paid for. */
  boolean isDue() {
    return creditNanos > serving * LaneChooser.TURN_NANOS;
  }

  /** Returns whether a P that has nothing else to do may serve it. */
  boolean allowsOneMore() {
    return isDue() || serving + allOverruns < procs.count();
  }

  void countServing(LaneState lane, int change) {
    if (lane.settings.background()) {
      serving += change;
    }
  }

  void countOverruns(LaneState lane, int change) {
    allOverruns += change;
    if (lane.settings.background()) {
      backgroundOverruns += change;
      if (change > 0) {
        creditNanos = -maxCreditNanos(); // Its time is charged only when it yields.
      }
    }
  }

  /** Adds the share of that much time of the Ps, for which the background has waited. */
  void accrue(long nanos) {
    int slowdown = Math.max(1, backgroundOverruns * SLOWDOWN_PER_OVERRUN);
    addCredit(nanos * PERCENT / 100 / slowdown);
  }

  void spend(long nanos) {
    addCredit(-nanos);
  }

  private void addCredit(long nanos) {
    creditNanos = Math.clamp(creditNanos + nanos, -maxCreditNanos(), maxCreditNanos());
  }

  private long maxCreditNanos() {
    return MAX_CREDIT_NANOS_PER_PROC * procs.count();
  }
}
