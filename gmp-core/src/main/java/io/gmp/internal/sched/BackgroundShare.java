package io.gmp.internal.sched;

/**
 * Says when background lanes may have a P: while a core is spare, or on a credit that grows by 2 %
 * of the Ps' time. Written under the lock of {@link LaneChooser}, and read without.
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
  private static final long MAX_CREDIT_NANOS = 2_000_000;

  private final Procs procs;

  private volatile long creditNanos;

  /** The Ps that serve background lanes, plus the overruns of all lanes. */
  private volatile int coresInUse;

  private int overruns;

  BackgroundShare(Procs procs) {
    this.procs = procs;
  }

  long creditNanos() {
    return creditNanos;
  }

  /** Returns whether the background goes ahead of other work. */
  boolean isDue() {
    return creditNanos > 0;
  }

  /** Returns whether a P that has nothing else to do may serve it. */
  boolean allowsOneMore() {
    return isDue() || coresInUse < procs.count();
  }

  void countServing(LaneState lane, int change) {
    if (lane.settings.background()) {
      coresInUse += change;
    }
  }

  void countOverruns(LaneState lane, int change) {
    coresInUse += change;
    if (lane.settings.background()) {
      overruns += change;
      if (change > 0) {
        creditNanos = -MAX_CREDIT_NANOS; // Its time is charged only when it yields.
      }
    }
  }

  /** Adds the share of {@code nanos} that the background has waited. */
  void accrue(long nanos) {
    addCredit(nanos * procs.count() * PERCENT / 100 / Math.max(1, overruns * SLOWDOWN_PER_OVERRUN));
  }

  void spend(long nanos) {
    addCredit(-nanos);
  }

  private void addCredit(long nanos) {
    creditNanos = Math.clamp(creditNanos + nanos, -MAX_CREDIT_NANOS, MAX_CREDIT_NANOS);
  }
}
