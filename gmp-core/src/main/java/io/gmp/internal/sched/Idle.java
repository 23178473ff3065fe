package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.concurrent.SpinLock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The idle Ps and Ms, and the protocol that wakes them without losing work or waking too many.
 *
 * <p>While there is a spinner, producers wake nobody. That is safe because the two sides mirror
 * each other:
 *
 * <pre>
 * producer ({@link #wakeP})                  an M that stops looking ({@link #recheck})
 * 1. publish the work, volatile write   1. list its P or stop spinning, volatile write
 * 2. read the idle and spinner counts   2. read every queue and timer
 * 3. idle P, no spinner: start one      3. work, idle P, no spinner: start one
 * </pre>
 *
 * <p>Volatile accesses have one order, so at least one side sees the other's write. A side that
 * sees a spinner does nothing, because that spinner has its own recheck still to come. A side that
 * sees no idle P does nothing, because the next M to give up a P will recheck. Work that is moving
 * between two queues is in neither, so whoever moves work acts as its producer afterwards.
 *
 * <p>A timer is work that is published ahead of time. Its starter writes the heap and then calls
 * {@link #watch}; an M that stops looking reads every heap and does the same.
 *
 * <p>While all Ps are busy, a producer only reads, and the line it reads does not change.
 */
public final class Idle extends Padded {
  /** About what parking and waking a thread costs. Spinning for less would save nothing. */
  public static final long SPIN_NANOS = 10_000;

  /** Reading the queues of more busy Ps than this takes longer than waking an M to do it. */
  private static final int MAX_PROCS_TO_SCAN = 16;

  private static final VarHandle SPINNERS =
      Fields.handle(MethodHandles.lookup(), "spinners", int.class);
  private static final VarHandle NAPPER = Fields.handle(MethodHandles.lookup(), "napper", M.class);

  private final Procs allProcs;
  private final GlobalQueue global;
  private final LaneChooser lanes;
  private final Offers offers;
  private final Netpoll netpoll;
  private final ThreadStarter threads;
  private final GoroutineCount goroutines;
  private final SysmonSignal sysmon;

  /** Guards both lists, and changes to the watcher. */
  private final SpinLock lock = new SpinLock();

  final IdleWatcher watcher;

  private final IdleList<P> idlePs = new IdleList<>();
  private final IdleList<M> idleMs = new IdleList<>();

  /** The size of {@link #idlePs}: written under the lock, read without. */
  private volatile int procs;

  private volatile int spinners;

  /** A spinner that is parked for a moment beside a runnext chain; see {@link Steal}. */
  private volatile @Nullable M napper;

  Idle(Engine engine) {
    allProcs = engine.procs;
    global = engine.global;
    lanes = engine.lanes.chooser;
    offers = engine.offers;
    netpoll = engine.netpoll;
    threads = engine.threads;
    goroutines = engine.goroutines;
    sysmon = engine.sysmon;
    watcher = new IdleWatcher(netpoll, engine.lanes, goroutines);
    wakeNapper(); // Links its atomic operation, which a wake-up may have no memory for.
  }

  /** Returns how many Ps are idle. */
  public int procs() {
    return procs;
  }

  /** Returns about how many Ms wait for a P. */
  public int threads() {
    return idleMs.size();
  }

  /** Returns how many Ms are spinning. */
  public int spinners() {
    return spinners;
  }

  /** Returns whether some P has nothing to do. Reads only memory that busy Ps leave alone. */
  public boolean wantsWork() {
    return procs != 0 || spinners != 0;
  }

  /** Returns whether every P is idle. */
  public boolean areAllIdle() {
    return procs == allProcs.count();
  }

  /** Returns whether an idle P would find a goroutine or an offer anywhere. */
  public boolean hasQueuedWork() {
    return !global.isEmpty()
        || (Lanes.armed() && lanes.hasWork())
        || !offers.isEmpty()
        || allProcs.hasQueuedWork();
  }

  // A producer's side.

  /** Go's wakep: makes sure that some M will look for the work that the caller has published. */
  void wakeP() {
    ensureSpinner();
    if (napper != null) {
      wakeNapper();
    }
  }

  private void wakeNapper() {
    LockSupport.unpark((M) NAPPER.getAndSet(this, (M) null));
  }

  /**
   * As {@link #wakeP}, after the owner of {@code p} has filled its runnext. A P that runs a chain
   * will run the goroutine itself, so it wakes a napper only if goroutines pile up in its ring.
   */
  void wakeAfterRunnext(P p, boolean ringGrew) {
    if (Lanes.armed() && !p.lane.hasRoom()) {
      return; // No other P may take it. Whoever makes room wakes one.
    }
    if (p.runsChain && (!ringGrew || p.queue.size() <= Steal.FEW)) {
      ensureSpinner();
    } else {
      wakeP();
    }
  }

  private void ensureSpinner() {
    if (procs != 0 && spinners == 0) {
      startSpinner();
    }
  }

  private void startSpinner() {
    P p;
    M m;
    lock.lock();
    try {
      P newest = idlePs.newest();
      if (spinners != 0 || newest == null) {
        return;
      }
      m = pollM();
      p = (m != null || threads.reserve()) && unlistP(newest) ? newest : null;
      if (p != null) {
        assign(m, p);
      }
    } finally {
      lock.unlock();
    }
    if (p != null) {
      start(m, p);
    }
    sysmon.wakeIfAsleep();
  }

  /** Go's startm: finds an M for a P that the caller owns. False leaves the P with the caller. */
  boolean startM(P p) {
    M m;
    lock.lock();
    try {
      m = pollM();
      if (m == null && !threads.reserve()) {
        return false;
      }
      assign(m, p);
    } finally {
      lock.unlock();
    }
    start(m, p);
    return true;
  }

  /** Every M that is given a P begins as a spinner. */
  private void assign(@Nullable M m, P p) {
    SPINNERS.getAndAdd(this, 1);
    if (m != null) {
      m.nextP = p;
    }
  }

  private void start(@Nullable M m, P p) {
    if (m == null) {
      threads.request(p);
    } else {
      wake(m);
    }
  }

  /** Makes an idle M look at its fields again. */
  void wake(M m) {
    if (!m.equals(Thread.currentThread())) {
      LockSupport.unpark(m);
      netpoll.breakPollOf(m);
    }
  }

  // The side of an M that looks for work.

  /** Makes {@code m} a spinner, unless half the busy Ps already spin. */
  boolean trySpin(M m) {
    if (!m.spinning && 2 * spinners < allProcs.count() - procs) {
      spin(m);
    }
    return m.spinning;
  }

  void spin(M m) {
    if (!m.spinning) {
      m.spinning = true;
      SPINNERS.getAndAdd(this, 1);
    }
  }

  /** Go's resetspinning: a spinner that found work starts another, if more may be left. */
  void stopSpinning(M m) {
    m.spinning = false;
    spinnerGone();
    if (allProcs.count() - procs > MAX_PROCS_TO_SCAN) {
      ensureSpinner();
    } else {
      recheck();
    }
  }

  /** Lists an M that found no work, and its P if it has one. The M must then wait for a P. */
  void goIdle(M m) {
    P p = m.guard.isLost() ? null : m.release();
    if (p != null) {
      p.timers.unmarkIfEmpty();
    }
    lock.lock();
    try {
      if (p != null) {
        listP(p);
      }
      idleMs.add(m.idleNode);
    } finally {
      lock.unlock();
    }
    if (m.spinning) {
      m.spinning = false;
      spinnerGone();
    }
    recheck();
    goroutines.mayHaveReachedZero();
  }

  /** Counts one spinner less. The caller must then {@link #recheck}. */
  void spinnerGone() {
    SPINNERS.getAndAdd(this, -1);
  }

  /** The second and third steps of an M that stops looking. */
  public void recheck() {
    if (procs == 0) {
      return;
    }
    if (spinners == 0 && hasQueuedWork()) {
      startSpinner();
    } else {
      watch(allProcs.earliestTimer());
    }
  }

  /** Parks a spinner briefly, or until {@link #wakeP}; returns false if another already naps. */
  boolean nap(M m, long nanos) {
    if (!NAPPER.compareAndSet(this, (M) null, m)) {
      return false;
    }
    Thread.interrupted();
    LockSupport.parkNanos(nanos);
    NAPPER.compareAndSet(this, m, (M) null);
    return true;
  }

  // The watcher.

  /** If a P is idle, makes sure that an M looks for work by {@code when}, and when I/O is ready. */
  public void watch(long when) {
    if (procs == 0) {
      return;
    }
    boolean io = netpoll.hasWaiters();
    if (watcher.covers(when, io) || spinners != 0) {
      return; // A spinner will look at the timers again when it stops.
    }
    M m;
    lock.lock();
    try {
      m = watcher.holder() != null ? watcher.holder() : unlistM();
      if (m != null) {
        watcher.assign(m, when, io);
      }
    } finally {
      lock.unlock();
    }
    if (m == null) {
      ensureSpinner();
    } else {
      wake(m);
    }
  }

  boolean isWatcher(M m) {
    return m.equals(watcher.holder());
  }

  /** Waits once. If work is then due, lists {@code m} and wakes a P, which normally goes to it. */
  void waitAsWatcher(M m) {
    if (!watcher.await(m)) {
      return;
    }
    lock.lock();
    try {
      if (isWatcher(m)) {
        watcher.vacate();
        idleMs.add(m.idleNode);
      }
    } finally {
      lock.unlock();
    }
    wakeP();
  }

  // The idle Ms.

  private @Nullable M unlistM() {
    M m = idleMs.newest();
    return m != null && idleMs.remove(m.idleNode) ? m : null;
  }

  private @Nullable M pollM() {
    return idleMs.size() == 0 ? watcher.vacate() : unlistM();
  }

  /** Makes an idle M the standby M; returns false if none is idle. */
  boolean assignStandby(Standby standby) {
    M m;
    lock.lock();
    try {
      m = unlistM();
      if (m == null) {
        return false;
      }
      standby.assign(m);
      m.standbyAssigned = true;
    } finally {
      lock.unlock();
    }
    wake(m);
    return true;
  }

  /** Unlists a spare M; returns false if it has just been chosen for something. */
  boolean tryRetire(M m) {
    lock.lock();
    try {
      return idleMs.remove(m.idleNode);
    } finally {
      lock.unlock();
    }
  }

  /** Makes sure that an M that is ending is offered no P from now on. */
  void forget(M m) {
    lock.lock();
    try {
      if (isWatcher(m)) {
        watcher.vacate();
      }
      idleMs.remove(m.idleNode);
    } finally {
      lock.unlock();
    }
  }

  /** Makes every idle M look at its fields again. */
  public void wakeIdleMs() {
    List<M> listed;
    lock.lock();
    try {
      listed = idleMs.copy();
    } finally {
      lock.unlock();
    }
    listed.forEach(this::wake);
  }

  // The idle Ps.

  /** Lists a P whose queue is empty. The caller must then {@link #recheck}. */
  void putP(P p) {
    lock.lock();
    try {
      listP(p);
    } finally {
      lock.unlock();
    }
  }

  private void listP(P p) {
    p.sliceExpired = false;
    p.runsChain = false;
    if (p.retiring) {
      p.retired = true;
    } else {
      idlePs.add(p.idleNode);
      allProcs.idle.set(p.id, true);
      procs = idlePs.size();
    }
  }

  /** Takes {@code wanted} if it is idle; otherwise any other idle P, if {@code orAny}. */
  public @Nullable P takeP(P wanted, boolean orAny) {
    if (procs == 0) {
      return null;
    }
    P p;
    lock.lock();
    try {
      P chosen = orAny && !allProcs.idle.contains(wanted.id) ? idlePs.newest() : wanted;
      p = chosen != null && unlistP(chosen) ? chosen : null;
    } finally {
      lock.unlock();
    }
    sysmon.wakeIfAsleep();
    return p;
  }

  /** Returns false if {@code p} is not idle. */
  private boolean unlistP(P p) {
    if (!idlePs.remove(p.idleNode)) {
      return false;
    }
    allProcs.idle.set(p.id, false);
    procs = idlePs.size();
    return true;
  }

  /** Returns whether any idle P has a stack in its cache. */
  public boolean hasCachedStacks() {
    lock.lock();
    try {
      for (P p : allProcs.inUse()) {
        if (allProcs.idle.contains(p.id) && p.stacks.size() != 0) {
          return true;
        }
      }
      return false;
    } finally {
      lock.unlock();
    }
  }

  /** Empties the stack caches of the idle Ps into {@code target}. */
  public void takeCachedStacks(List<Stack> target) {
    lock.lock();
    try {
      for (P p : allProcs.inUse()) {
        if (allProcs.idle.contains(p.id)) {
          p.stacks.drainTo(target);
        }
      }
    } finally {
      lock.unlock();
    }
  }
}
