package io.gmp.internal.sched;

/** An owner's ring and two thieves', of four slots each, whose indices are about to wrap. */
class Rings {
  static final int CAPACITY = 4;

  final Tally tally = new Tally();
  final GlobalQueue global = new GlobalQueue(1);
  final RunQueue owner = newRing();
  final RunQueue thief = newRing();
  final RunQueue otherThief = newRing();

  Rings(int queued) {
    tally.fill(owner, queued);
  }

  private RunQueue newRing() {
    return new RunQueue(global, CAPACITY, Integer.MAX_VALUE - 1);
  }

  /** Returns null for an empty slot too, so that the tally reports it. */
  final G stealInto(RunQueue ring) {
    try {
      return ring.stealHalf(owner);
    } catch (NullPointerException emptySlot) {
      return null;
    }
  }

  /** After the race. Returns how many goroutines were lost or taken twice. */
  final int faults() {
    tally.drain(owner);
    tally.drain(thief);
    tally.drain(otherThief);
    tally.drain(global);
    return tally.faults();
  }
}
