package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Headroom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Passes a P on when its M cannot use it, and finds that M a P when it is back. */
public final class Handoff {
  private final Procs procs;
  private final GlobalQueue global;
  private final Lanes lanes;
  private final Idle idle;
  private final Probes probes;
  private final boolean simulated;

  /** Thread-locked goroutines in a queue. Each has its own M, but another M must dequeue it. */
  private final AtomicInteger lockedAndQueued = new AtomicInteger();

  Handoff(Engine engine) {
    procs = engine.procs;
    global = engine.global;
    lanes = engine.lanes;
    idle = engine.idle;
    probes = engine.probes;
    simulated = engine.isSimulated();
  }

  /**
   * Go's entersyscall: announces a call that will block the thread. It hands the P off if work
   * waits for it. Otherwise the caller keeps the P until sysmon takes it, so that a short call
   * costs no thread switch.
   *
   * @return whether the caller must call {@link #exitSyscall}: not on a plain thread, nor if nested
   */
  public static boolean enterSyscall() {
    Headroom.ensure();
    M m = M.current();
    Stack stack = m == null ? null : m.stack;
    if (m == null || stack == null || stack.inSyscall) {
      return false;
    }
    stack.inSyscall = true;
    if (Accounting.armed()) {
      m.meter.stop(requireNonNull(stack.g));
    }
    if (m.handoff.workWaitsFor(m.p) || m.p.keepsItsLaneWaiting()) {
      m.handoff.giveUpP(m);
    }
    return true;
  }

  /** Go's exitsyscall. Returns with a P, unless the caller is pinned and none is free. */
  public static void exitSyscall() {
    M m = requireNonNull(M.current());
    Stack stack = requireNonNull(m.stack);
    stack.inSyscall = false;
    if (Accounting.armed()) {
      m.meter.skip();
      m.meter.start(requireNonNull(stack.g));
    }
    if (m.preempt || m.guard.isLost() || !m.lanes.fits(requireNonNull(stack.g), m.p)) {
      SafePoint.yieldIfPreempted(m);
    }
  }

  /** Frees the P of a goroutine that will park its M. Its next safe point gets one back. */
  public static void beforePinnedWait() {
    M m = requireNonNull(M.current());
    m.handoff.giveUpP(m);
    m.preempt = true;
  }

  /** Hands off the P of the calling goroutine's M, if it has one. */
  void giveUpP(M m) {
    if (lanes.areInUse()) {
      m.meter.settle(m.goroutine());
    }
    if (Accounting.armed() && !simulated) {
      m.meter.setBlocked(true);
    }
    if (!simulated && m.guard.enter() != Guard.LOST) {
      P p = m.release();
      m.recordLossOf(p);
      handOff(p);
      probes.handedOff(m, p, null);
    }
  }

  /**
   * Sysmon only. Takes {@code p} from {@code m} and hands it off; false if m is in the runtime.
   *
   * @param progress the P's, when sysmon judged its goroutine
   */
  public boolean retake(P p, M m, M.Loss why, int progress) {
    if (!p.retakeFrom(m, why)) {
      return false;
    }
    if (p.progress() != progress && m.guard.changeLoss(M.Loss.BLOCKED, M.Loss.OVERRUN)) {
      m.lossChanged(p.lane); // It has moved on to a goroutine that is not blocked.
    }
    if (lanes.areInUse()) {
      lanes.chooser.chargeLostTurn(p.lane);
    }
    handOff(p);
    probes.handedOff(m, p, why);
    return true;
  }

  /** Sysmon only. Moves a woken goroutine from the runnext of a P that stays with its hog. */
  public void releaseWokenNext(P p) {
    G g = p.queue.pollNextIfStarted();
    if (g != null) {
      lanes.queuing(g).queue.addWoken(g);
      idle.wakeP();
    }
  }

  /**
   * Sysmon only. Steals from a stalled P, for its lane, if no idle P may. The other Ps that serve
   * its lane may never run out of work, and so never steal either.
   */
  public void releaseHeldBack(P p) {
    if (p.mayBeStolenFrom() || p.queue.isEmpty()) {
      return;
    }
    RunQueue loot = new RunQueue(global, RunQueue.CAPACITY, 0);
    G last = loot.stealHalf(p.queue);
    for (G g = loot.poll(); g != null; g = loot.poll()) {
      lanes.queuing(g).queue.add(g);
    }
    last = last != null ? last : p.queue.pollNext();
    if (last != null) {
      lanes.queuing(last).queue.add(last);
    }
    idle.wakeP();
  }

  /** Go's handoffp: starts an M for a P that the caller owns, or idles the P. */
  void handOff(P p) {
    p.handOffs++;
    p.leaveLane();
    p.queue.sweep();
    if (p.queue.isEmpty() || !idle.startM(p)) {
      makeIdle(p);
    }
  }

  /** Idles a P that no M will run, leaving its work to the others. */
  void makeIdle(P p) {
    p.leaveLane();
    p.queue.spillAll(); // Even if it is empty: a thief may have emptied it since the last sweep.
    idle.putP(p);
    idle.recheck();
  }

  /** Returns whether anything would run on {@code p} if its goroutine yielded. */
  public boolean workWaitsFor(P p) {
    return !p.queue.isEmpty()
        || !global.isEmpty()
        || p.hasDueTimer()
        || (Lanes.armed() && lanes.chooser.hasUrgentWork());
  }

  /**
   * Finds a P for an M that has lost its own. It tries the former one, if that is idle or its new
   * holder is in a system call too, and then any idle P.
   *
   * @return true if the M has a P again, and is inside the runtime
   */
  boolean reacquire(M m) {
    P p = idle.takeP(m.p, true);
    if (p == null) {
      M holder = m.p.m;
      if (holder == null || !holder.isInSyscall() || !m.p.retakeFrom(holder)) {
        return false;
      }
      p = m.p;
    }
    m.acquire(p);
    return true;
  }

  /** Queues a thread-locked goroutine whose M has given up its P; see {@link ThreadLock}. */
  void queueLocked(G g, boolean preempted) {
    lockedAndQueued.incrementAndGet();
    GlobalQueue queue = lanes.queuing(g).queue;
    if (preempted) {
      queue.addPreempted(g);
    } else {
      queue.add(g);
    }
    idle.wakeP();
  }

  /** Counts a thread-locked goroutine out of the queues. */
  void lockedDequeued() {
    lockedAndQueued.decrementAndGet();
  }

  private @Nullable G pollLockedInLanes(P p) {
    for (LaneState lane : lanes.live()) {
      G g = lanes.chooser.tryServe(p, lane) ? lane.queue.pollThreadLocked() : null;
      if (g != null) {
        return g;
      }
      p.leaveLane();
    }
    return null;
  }

  /** Sysmon only. Gives an idle P to a thread-locked goroutine when there is no M to do that. */
  public void resumeLocked() {
    P p = lockedAndQueued.get() == 0 ? null : idle.takeP(procs.inUse()[0], true);
    if (p == null) {
      return;
    }
    G g = global.pollThreadLocked();
    if (g == null && lanes.areInUse()) {
      g = pollLockedInLanes(p);
    }
    if (g == null) {
      idle.putP(p);
    } else {
      requireNonNull(requireNonNull(g.stack).lock).resume(p);
    }
  }
}
