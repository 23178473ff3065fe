package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Starts and counts Ms. Only sysmon creates one, since a wake-up must not wait for the OS or fail.
 * When there can be no more, the engine is <em>starved</em>: the P stays idle and work queues until
 * an M comes back.
 */
final class Threads {
  /** Neither the creator's group nor that of virtual threads. */
  static final ThreadGroup GROUP = rootGroup();

  private static final long RETRY_AFTER_REFUSAL_NANOS = 1_000_000_000;

  /**
   * Thread-locked goroutines in a queue. Each brings its own M, but needs somebody to dequeue it.
   */
  final AtomicInteger lockedAndQueued = new AtomicInteger();

  private final Engine engine;
  private final Queue<P> requests = new MpscAtomicArrayQueue<>(Config.MAX_PROCS);

  /** Ms that run or have been requested. */
  private final AtomicInteger count = new AtomicInteger();

  /** Sysmon only. Ms that may still be alive. */
  private final List<M> started = new ArrayList<>();

  private volatile boolean starved;
  private volatile long refusedUntil;
  private int serial;
  private boolean warned;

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
    if (count.get() >= engine.config.maxThreads() || Clock.now() < refusedUntil) {
      starved = true;
      return false;
    }
    count.incrementAndGet();
    return true;
  }

  /** Asks sysmon for an M to spin on {@code p}. There is room in the queue for every P. */
  void request(P p) {
    requests.add(p);
    engine.sysmon.wake();
  }

  boolean hasRequests() {
    return !requests.isEmpty();
  }

  /** Sysmon only. */
  void startRequested() {
    for (P p = requests.poll(); p != null; p = requests.poll()) {
      try {
        start(p);
      } catch (OutOfMemoryError refusal) {
        refusedUntil = Clock.after(RETRY_AFTER_REFUSAL_NANOS);
        starved = true;
        count.decrementAndGet();
        engine.idle.spinnerGone();
        engine.handoff.shelve(p);
        warnOnce("could not start a thread", refusal);
      }
    }
  }

  private void start(P p) {
    M m = new M(engine, engine.config.name() + "-m" + serial++, p);
    if (started.size() > 2 * count.get()) {
      started.removeIf(old -> !old.isAlive());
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

  /** Sysmon only. While starved, nobody else watches the timers or tries the OS again. */
  void relieveStarvation() {
    if (starved) {
      starved = false;
      warnOnce("reached maxThreads (" + engine.config.maxThreads() + ")", null);
      for (P p : engine.procs) {
        engine.timers.fireNow(p);
      }
      resumeLocked();
      engine.idle.recheck();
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

  private void warnOnce(String what, @Nullable Throwable cause) {
    if (!warned) {
      warned = true;
      Log.warn(
          "scheduler "
              + Log.quote(engine.config.name())
              + " "
              + what
              + "; goroutines will wait until one of its threads is free",
          cause);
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
    for (M m : started) {
      engine.idle.wake(m);
    }
    for (M m : started) {
      Sysmon.joinUninterruptibly(m);
    }
    started.clear();
  }
}
