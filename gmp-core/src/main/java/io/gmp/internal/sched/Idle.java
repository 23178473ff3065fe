package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.Padded;
import io.gmp.internal.concurrent.SpinLock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The idle Ps and Ms, and the protocol that wakes them without losing work or waking too many.
 *
 * <p>An M that has a P and is looking for work is <em>spinning</em>. While one is, producers wake
 * nobody. That is safe because the two sides mirror each other:
 *
 * <pre>
 * producer ({@link #wakeP})                  an M that stops looking ({@link #recheck})
 * 1. publish the work, volatile write   1. list its P or stop spinning, volatile write
 * 2. read the idle and spinner counts   2. read every queue and timer
 * 3. idle P, no spinner: start one      3. work, idle P, no spinner: start one
 * </pre>
 *
 * <p>Volatile accesses have one order, so at least one side sees the other's write. A side that
 * sees a spinner leaves the duty to it: that spinner has its own recheck still to come. One that
 * sees no idle P leaves it to whichever M next gives up a P. Work in transit between two queues is
 * in neither, so whoever moves work acts as its producer afterwards.
 *
 * <p>While all Ps are busy, a producer only reads, and the line it reads does not change.
 */
final class Idle extends Padded {
  private static final VarHandle SPINNERS =
      Fields.handle(MethodHandles.lookup(), "spinners", int.class);
  private static final VarHandle NAPPER = Fields.handle(MethodHandles.lookup(), "napper", M.class);

  /** Guards both lists, the {@link Watcher}'s post and the requests for {@link Threads}. */
  final SpinLock lock = new SpinLock();

  private final Engine engine;

  // Most recently used last. Sized ahead, so that nothing allocates under the lock.
  private final ArrayList<P> idlePs = new ArrayList<>();
  private final ArrayList<M> idleMs = new ArrayList<>();

  private final List<Stack> orphanedStacks = new ArrayList<>();

  /** The size of {@link #idlePs}: written under the lock, read without. */
  private volatile int procs;

  private volatile int spinners;

  /** A spinner that is dozing while it keeps an eye on a runnext chain; see {@link Thief}. */
  private volatile @Nullable M napper;

  Idle(Engine engine) {
    this.engine = engine;
  }

  int procs() {
    return procs;
  }

  /** Returns about how many Ms wait for a P. */
  int threads() {
    return idleMs.size();
  }

  int spinners() {
    return spinners;
  }

  boolean hasNapper() {
    return napper != null;
  }

  // A producer's side.

  /** Go's wakep: sees to it that somebody will look for the work that the caller has published. */
  void wakeP() {
    wakeForRunnext();
    if (napper != null) {
      LockSupport.unpark((M) NAPPER.getAndSet(this, (M) null));
    }
  }

  /** As {@link #wakeP}, for work that its own P will most likely run first. Lets a napper doze. */
  void wakeForRunnext() {
    if (procs != 0 && spinners == 0) {
      startSpinner();
    }
  }

  private void startSpinner() {
    P p;
    M m;
    lock.lock();
    try {
      if (spinners != 0 || idlePs.isEmpty()) {
        return;
      }
      m = pollM();
      p = m != null || engine.threads.reserve() ? removeP(idlePs.size() - 1) : null;
      if (p != null) {
        assign(m, p);
      }
    } finally {
      lock.unlock();
    }
    if (p != null) {
      start(m, p);
    }
    engine.sysmon.wakeIfAsleep();
  }

  /** Go's startm: finds an M for a P that the caller owns. False leaves the P with the caller. */
  boolean startM(P p) {
    M m;
    lock.lock();
    try {
      m = pollM();
      if (m == null && !engine.threads.reserve()) {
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
      engine.threads.request(p);
    } else {
      wake(m);
    }
  }

  /** Makes an idle M look at its fields again. */
  void wake(M m) {
    if (!m.equals(Thread.currentThread())) {
      LockSupport.unpark(m);
      engine.netpoll.breakPollOf(m);
    }
  }

  // The side of an M that looks for work.

  /** Makes {@code m} a spinner, unless half the busy Ps already spin. */
  boolean trySpin(M m) {
    if (!m.spinning && 2 * spinners < engine.procs.length - procs) {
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

  /** Go's resetspinning: a spinner that found work passes the search on, if anything is left. */
  void stopSpinning(M m) {
    m.spinning = false;
    spinnerGone();
    recheck();
  }

  /** Lists an M that found no work, and its P if it has one. {@link M#awaitP} comes next. */
  void goIdle(M m) {
    P p = m.guard.isLost() ? null : m.release();
    lock.lock();
    try {
      if (p != null) {
        listP(p);
      }
      listM(m);
    } finally {
      lock.unlock();
    }
    if (m.spinning) {
      m.spinning = false;
      spinnerGone();
    }
    recheck();
    engine.shutdown.activityEnded();
  }

  /** Takes back one count; the caller must then {@link #recheck}. */
  void spinnerGone() {
    SPINNERS.getAndAdd(this, -1);
  }

  /** The second and third steps of an M that stops looking. */
  void recheck() {
    if (procs == 0) {
      return;
    }
    if (spinners == 0 && engine.hasQueuedWork()) {
      startSpinner();
    } else {
      engine.watcher.watch(engine.timers.earliest());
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

  // The idle Ms.

  /** Under the lock. */
  void listM(M m) {
    idleMs.add(m);
  }

  /** Under the lock. Takes an M off the list, to be the watcher or to stand by. */
  @Nullable M unlistM() {
    return idleMs.isEmpty() ? null : idleMs.removeLast();
  }

  private @Nullable M pollM() {
    return idleMs.isEmpty() ? engine.watcher.vacate() : idleMs.removeLast();
  }

  /** Unlists a spare M; returns false if it has just been chosen for something. */
  boolean tryRetire(M m) {
    lock.lock();
    try {
      return idleMs.remove(m);
    } finally {
      lock.unlock();
    }
  }

  /** Makes sure that an M that is ending is offered no P from now on. */
  void forget(M m) {
    lock.lock();
    try {
      if (engine.watcher.is(m)) {
        engine.watcher.vacate();
      }
      idleMs.remove(m);
    } finally {
      lock.unlock();
    }
  }

  /** Makes every idle M look at its fields again. */
  void wakeIdleMs() {
    List<M> listed;
    lock.lock();
    try {
      listed = new ArrayList<>(idleMs);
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
    if (p.retiring) {
      p.retired = true;
    } else {
      idlePs.add(p);
      procs = idlePs.size();
    }
  }

  /** Takes {@code wanted} if it is idle; otherwise any other idle P, if {@code orAny}. */
  @Nullable P takeP(P wanted, boolean orAny) {
    if (procs == 0) {
      return null;
    }
    P p;
    lock.lock();
    try {
      int index = idlePs.lastIndexOf(wanted);
      if (index < 0 && orAny) {
        index = idlePs.size() - 1;
      }
      p = index < 0 ? null : removeP(index);
    } finally {
      lock.unlock();
    }
    engine.sysmon.wakeIfAsleep();
    return p;
  }

  private P removeP(int index) {
    P p = idlePs.remove(index);
    procs = idlePs.size();
    return p;
  }

  /** Makes room in both lists. */
  void ensureCapacity(int count) {
    lock.lock();
    try {
      idlePs.ensureCapacity(count);
      idleMs.ensureCapacity(count);
    } finally {
      lock.unlock();
    }
  }

  /** Keeps the cached stacks of a P that retires, until sysmon collects them. */
  void adoptStacksOf(P p) {
    lock.lock();
    try {
      p.stacks.drainTo(orphanedStacks);
    } finally {
      lock.unlock();
    }
  }

  /** Empties the stack caches of the Ps that are idle or have retired. */
  void takeCachedStacks(List<Stack> target) {
    lock.lock();
    try {
      target.addAll(orphanedStacks);
      orphanedStacks.clear();
      for (P p : idlePs) {
        p.stacks.drainTo(target);
      }
    } finally {
      lock.unlock();
    }
  }
}
