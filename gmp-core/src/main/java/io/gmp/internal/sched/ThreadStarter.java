package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.Log;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts and counts Ms. One thread does nothing else, like Go's template thread, because {@link
 * Thread#start} can fail and waits for the OS, and a wake-up or sysmon may do neither. When no more
 * Ms can be had, the engine is <em>starved</em>: the P stays idle, and work queues until an M is
 * free.
 */
public final class ThreadStarter implements Runnable {
  /** The group of every engine's threads: neither the creator's nor that of virtual threads. */
  public static final ThreadGroup GROUP = rootGroup();

  private static final long RETRY_AFTER_REFUSAL_NANOS = 1_000_000_000;

  /** Each new M needs all of it, and most of its parts are built after this one. */
  private final Engine engine;

  private final Config config;
  private final GoroutineCount goroutines;

  /** Guards the requests, and increments of the count. */
  private final SpinLock lock = new SpinLock();

  /** Ps that wait for a new M. A lock-free queue would load a sixth more classes at start-up. */
  private final Queue<P> requests = new ArrayDeque<>(Config.MAX_PROCS);

  /** Ms that run or have been requested. */
  private final AtomicInteger count = new AtomicInteger();

  /** Ms that may still be alive. Only the starter's thread uses it, until that has ended. */
  private final List<M> started = new ArrayList<>();

  private volatile boolean starved;
  private volatile long refusedUntil;
  private int serial;

  /** Not an AtomicBoolean, whose first use links a VarHandle, and so needs memory. */
  private final AtomicInteger warned = new AtomicInteger();

  private volatile boolean standbyRequested;
  private volatile @Nullable Thread thread;

  /** Replaced by tests, to simulate an OS that has no more threads. */
  volatile @Nullable Consumer<Thread> starter;

  ThreadStarter(Engine engine) {
    this.engine = engine;
    config = engine.config;
    goroutines = engine.goroutines;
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

  /** Returns an unstarted daemon thread that is named after the engine. */
  public Thread newThread(Runnable task, String suffix) {
    Thread created = new Thread(GROUP, task, config.name().concat(suffix), 0, false);
    detach(created);
    return created;
  }

  /** Starts the thread that starts Ms. */
  public void start() {
    Thread created = newThread(this, "-starter");
    thread = created;
    created.start();
  }

  /** Returns how many Ms run or have been requested. */
  public int count() {
    return count.get();
  }

  /** Returns whether an M was needed and could not be had, since sysmon last looked. */
  public boolean isStarved() {
    return starved;
  }

  /** Sysmon only. It clears the flag before it tries again, and sets it if that attempt throws. */
  public void setStarved(boolean value) {
    starved = value;
  }

  /** Counts one more M if the limits allow. If so, the caller must {@link #request} it. */
  boolean reserve() {
    boolean reserved = tryReserve();
    if (!reserved) {
      starved = true;
    }
    return reserved;
  }

  private boolean tryReserve() {
    lock.lock();
    try {
      if (count.get() >= config.maxThreads() || Clock.now() < refusedUntil) {
        return false;
      }
      count.incrementAndGet();
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** Asks for an M to spin on {@code p}. There is room in the queue for every P. */
  void request(P p) {
    lock.lock();
    try {
      requests.add(p);
    } finally {
      lock.unlock();
    }
    LockSupport.unpark(thread);
  }

  /** Asks for a {@link Standby} M, if the limit allows one. */
  void requestStandby() {
    standbyRequested = true;
    LockSupport.unpark(thread);
  }

  @Override
  public void run() {
    Standby standby = engine.standby;
    while (!goroutines.isTerminated()) {
      if (standbyRequested) {
        standbyRequested = false;
        if (standby.isVacant() && !engine.idle.assignStandby(standby) && tryReserve()) {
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
    lock.lock();
    try {
      return requests.poll();
    } finally {
      lock.unlock();
    }
  }

  /** Starts an M for {@code p}, or a standby M if there is none. */
  private void tryStart(@Nullable P p) {
    try {
      startM(p);
    } catch (Error refusal) { // No thread, no memory, or a class that the lack of it has broken.
      refusedUntil = Clock.after(RETRY_AFTER_REFUSAL_NANOS);
      boolean first = warned.compareAndSet(0, 1);
      starved = true;
      count.decrementAndGet();
      if (p == null) {
        engine.standby.assign(null);
      } else {
        engine.idle.spinnerGone();
        engine.handoff.makeIdle(p);
      }
      engine.sysmon.wakeIfAsleep();
      if (first) {
        warn(refusal);
      }
    }
  }

  private void startM(@Nullable P p) {
    M m = new M(engine, config.name().concat("-m").concat(Integer.toString(serial++)), p);
    if (p == null) {
      engine.standby.assign(m);
    }
    if (started.size() > 2 * count.get()) {
      forgetEnded();
    }
    started.add(m);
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

  /** Sysmon only. Warns that {@code maxThreads} has been reached, unless there was a warning. */
  public void warnOfLimit() {
    if (refusedUntil == 0 && warned.compareAndSet(0, 1)) {
      warn(null);
    }
  }

  private void warn(@Nullable Throwable cause) {
    try {
      // Not +: if that fails to link, as it may with the heap full, it fails for good.
      StringBuilder text = new StringBuilder(config.title());
      if (cause == null) {
        text.append(" reached maxThreads (").append(config.maxThreads()).append(')');
      } else {
        text.append(" could not start a thread");
      }
      text.append("; goroutines will wait until one of its threads is free");
      Log.warn(text.toString(), cause);
    } catch (Error e) {
      warned.set(0); // The starter must survive this; the next refusal warns instead.
    }
  }

  /** Called by an M as it ends. Work may wait for a thread, or its goroutine was the last. */
  void exited() {
    count.decrementAndGet();
    engine.idle.recheck();
    goroutines.mayHaveReachedZero();
  }

  /** Sysmon only, after termination. Returns when every M has ended. */
  public void joinAll() {
    LockSupport.unpark(thread);
    joinUninterruptibly(requireNonNull(thread));
    for (M m : started) {
      engine.idle.wake(m);
    }
    for (M m : started) {
      joinUninterruptibly(m);
    }
    started.clear();
  }

  /** Waits for {@code other} to end, and keeps the interrupt flag. */
  public static void joinUninterruptibly(Thread other) {
    boolean interrupted = false;
    while (other.isAlive()) {
      try {
        other.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
