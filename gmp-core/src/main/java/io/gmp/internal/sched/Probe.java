package io.gmp.internal.sched;

/**
 * Watches an engine's events, once attached to its {@link Probes}. Unless a method says otherwise
 * it is runtime code: it must not block, throw, wake anybody, reach a safe point or run user code.
 */
abstract class Probe {
  /** {@code g} has its id and is about to be queued. The caller may hold a queue's lock. */
  void spawned(G g) {}

  /** On the waker's thread: {@code g} was parked, and is about to be queued. */
  void readied(G g) {}

  /** {@code m} is about to start or resume {@code g}. */
  void runs(M m, G g) {}

  /** {@code stack} has left {@code m}, which has not yet cached, parked or requeued it. */
  void unmounted(M m, Stack stack) {}

  /** {@code g} has ended on {@code m}. */
  void finished(M m, G g) {}

  /** The owner of {@code thief} has taken goroutines from {@code victim}. */
  void stole(P thief, P victim) {}

  /** On any thread: {@code m} has given {@code p} up or been robbed of it. */
  void lostP(M m, P p) {}

  /** {@code m} has acquired a P. */
  void gotP(M m) {}

  /** On the goroutine itself, outside the runtime: one park took that long. */
  void waited(Stack stack, WaitReason reason, long nanos) {}

  /** Returns whether the probe wants {@link #waited}, which costs each park two clock reads. */
  boolean timesWaits() {
    return false;
  }
}
