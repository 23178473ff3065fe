package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts and counts Ms. One thread does nothing else, like Go's template thread: a wake-up must not
 * fail, and neither it nor sysmon may wait, as {@link Thread#start} does, for the OS to run a new
 * thread. When there can be no more, the engine is <em>starved</em>: the P stays idle and work
 * queues until an M comes back.
 */
final class Threads implements Runnable {
  /** Neither the creator's group nor that of virtual threads. */
  static final ThreadGroup GROUP = rootGroup();

  private static final long RETRY_AFTER_REFUSAL_NANOS = 1_000_000_000;

  /**
   * Thread-locked goroutines in a queue. Each brings its own M, but needs somebody to dequeue it.
   */
  final AtomicInteger lockedAndQueued = new AtomicInteger();

  private final Engine engine;

  /** Under the idle lock. A lock-free queue would add a sixth to the classes loaded at start-up. */
  private final Queue<P> requests = new ArrayDeque<>(Config.MAX_PROCS);

  /** Ms that run or have been requested. */
  private final AtomicInteger count = new AtomicInteger();

  /** Ms that may still be alive. The starting thread's, until it has ended. */
  private final List<M> started = new ArrayList<>();

  private volatile boolean starved;
  private volatile long refusedUntil;
  private int serial;

  /** Not an AtomicBoolean, whose first use links a VarHandle, and so needs memory. */
  private final AtomicInteger warned = new AtomicInteger();

  private volatile boolean standbyRequested;
  private volatile @Nullable Thread thread;

  /** Replaced by tests, to play an OS that has no more threads. */
  volatile @Nullable Consumer<Thread> starter;

  Threads(Engine engine) {
    this.engine = engine;
  }

  private static ThreadGroup rootGroup() {
    ThreadGroup group = requireNonNull(Thread.currentThread().getThreadGroup());
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }

  /** Makes a new thread of the engine keep neither the JVM nor its creator's class loader alive. */
  static void detach(Thread thread) {
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
  }

  int count() {
    return count.get();
  }

  boolean isStarved() {
    return starved;
  }

  /** Under the idle lock. True obliges the caller to {@link #request} an M. */
  boolean reserve() {
    boolean reserved = tryReserve();
    if (!reserved) {
      starved = true;
    }
    return reserved;
  }

  private boolean tryReserve() {
    if (count.get() >= engine.config.maxThreads() || Clock.now() < refusedUntil) {
      return false;
    }
    count.incrementAndGet();
    return true;
  }

  /** Asks for an M to spin on {@code p}. There is room in the queue for every P. */
  void request(P p) {
    engine.idle.lock.lock();
    try {
      requests.add(p);
    } finally {
      engine.idle.lock.unlock();
    }
    LockSupport.unpark(thread);
  }

  /** Asks for an M to hold the {@link Standby} post, if the limit allows one. */
  void requestStandby() {
    standbyRequested = true;
    LockSupport.unpark(thread);
  }

  /** Returns an unstarted thread of the engine's. */
  Thread newThread(Runnable task, String suffix) {
    Thread created = new Thread(GROUP, task, engine.config.name().concat(suffix), 0, false);
    detach(created);
    return created;
  }

  void start() {
    Thread created = newThread(this, "-starter");
    thread = created;
    created.start();
  }

  @Override
  public void run() {
    while (!engine.shutdown.isTerminated()) {
      if (standbyRequested) {
        standbyRequested = false;
        if (engine.standby.isVacant() && !engine.standby.summonIdleM() && reserveSpare()) {
          tryStart(null);
        }
      }
      P p = pollRequest();
      if (p != null) {
        tryStart(p);
      } else if (!standbyRequested) {
        Thread.interrupted();
        LockSupport.park(this);
      }
    }
  }

  private @Nullable P pollRequest() {
    engine.idle.lock.lock();
    try {
      return requests.poll();
    } finally {
      engine.idle.lock.unlock();
    }
  }

  private boolean reserveSpare() {
    engine.idle.lock.lock();
    try {
      return tryReserve();
    } finally {
      engine.idle.lock.unlock();
    }
  }

  private void tryStart(@Nullable P p) {
    try {
      startM(p);
    } catch (Error refusal) { // No thread, no memory, or a class that the lack of it has broken.
      refusedUntil = Clock.after(RETRY_AFTER_REFUSAL_NANOS);
      boolean first = warned.compareAndSet(0, 1);
      starved = true;
      count.decrementAndGet();
      if (p == null) {
        engine.standby.appoint(null);
      } else {
        engine.idle.spinnerGone();
        engine.handoff.shelve(p);
      }
      engine.sysmon.wakeIfAsleep();
      if (first) {
        warn(refusal);
      }
    }
  }

  private void startM(@Nullable P p) {
    M m = new M(engine, engine.config.name().concat("-m").concat(Integer.toString(serial++)), p);
    if (p == null) {
      engine.standby.appoint(m);
    }
    if (started.size() > 2 * count.get()) {
      forgetEnded();
    }
    started.add(m);
    engine.idle.ensureCapacity(count.get());
    Consumer<Thread> replacement = starter;
    if (replacement == null) {
      m.start();
    } else {
      replacement.accept(m);
    }
  }

  /** No lambda: linking one can initialise classes of the JDK's, perhaps with the heap full. */
  private void forgetEnded() {
    int kept = 0;
    for (int i = 0; i < started.size(); i++) {
      M m = started.get(i);
      if (m.isAlive()) {
        started.set(kept++, m);
      }
    }
    while (started.size() > kept) {
      started.removeLast();
    }
  }

  /** Sysmon only. While starved, nobody else watches the timers or tries the OS again. */
  void relieveStarvation() {
    if (!starved) {
      return;
    }
    starved = false;
    try {
      FlightEvents.starved(engine);
      if (refusedUntil == 0 && warned.compareAndSet(0, 1)) {
        warn(null);
      }
      for (P p : engine.procs) {
        engine.timers.fireNow(p);
      }
      resumeLocked();
      engine.idle.recheck();
    } catch (RuntimeException | Error e) {
      starved = true; // Otherwise sysmon would go to sleep, and nobody would ask again.
      throw e;
    }
  }

  private void resumeLocked() {
    P p = lockedAndQueued.get() == 0 ? null : engine.idle.takeP(engine.procs[0], true);
    if (p == null) {
      return;
    }
    G g = engine.global.pollLocked();
    if (g == null) {
      g = engine.preempted.pollLocked();
    }
    if (g == null) {
      engine.idle.putP(p);
    } else {
      requireNonNull(requireNonNull(g.stack).lock).resume(p);
    }
  }

  private void warn(@Nullable Throwable cause) {
    try {
      // A + that fails to link, as it may with the heap full, fails for good.
      StringBuilder text = new StringBuilder("scheduler ").append(Log.quote(engine.config.name()));
      if (cause == null) {
        text.append(" reached maxThreads (").append(engine.config.maxThreads()).append(')');
      } else {
        text.append(" could not start a thread");
      }
      text.append("; goroutines will wait until one of its threads is free");
      Log.warn(text.toString(), cause);
    } catch (Error e) {
      warned.set(0); // The starter must outlive this; the next refusal warns instead.
    }
  }

  /**
   * An M's last act. Its goroutine may have been the last, or work may be waiting for its place.
   */
  void exited() {
    count.decrementAndGet();
    engine.idle.recheck();
    engine.shutdown.activityEnded();
  }

  /** Sysmon only, after termination. Returns when every M has ended. */
  void joinAll() {
    LockSupport.unpark(thread);
    Sysmon.joinUninterruptibly(requireNonNull(thread));
    for (M m : started) {
      engine.idle.wake(m);
    }
    for (M m : started) {
      Sysmon.joinUninterruptibly(m);
    }
    started.clear();
  }
}
