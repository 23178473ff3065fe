package io.gmp.internal.monitor;

import io.gmp.internal.jdk.Log;
import io.gmp.internal.jdk.OsThread;
import io.gmp.internal.jdk.SelfTest;
import io.gmp.internal.jdk.SocketHook;
import io.gmp.internal.jdk.TimeoutHook;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Handoff;
import io.gmp.internal.sched.Idle;
import io.gmp.internal.sched.Netpoll;
import io.gmp.internal.sched.Probes;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.sched.SysmonSignal;
import io.gmp.internal.sched.ThreadStarter;
import io.gmp.internal.sched.Timers;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The monitor thread. It holds no P, and watches the running ones through {@link Retaker}. It never
 * looks for lost work: with every P idle it sleeps, until somebody takes one.
 */
public final class Sysmon implements Runnable {
  private static final long TICK_AFTER_RETAKE_NANOS = 20_000;
  private static final long MIN_TICK_NANOS = 1_000_000;
  private static final long MAX_TICK_NANOS = 10_000_000;
  private static final int PASSES_BEFORE_BACK_OFF = 20;

  /**
   * A pass that is later than this follows a pause of the JVM or machine, after which every M looks
   * stalled.
   */
  private static final long OVERSLEPT_NANOS = 5_000_000;

  private final SysmonSignal signal;
  private final Idle idle;
  private final Timers timers;
  private final Netpoll netpoll;
  private final ThreadStarter threads;
  private final Handoff handoff;

  private final Probes probes;

  private final boolean permanent;
  private final Preload preload = new Preload();
  private final Retaker retaker;
  private final Scavenger scavenger;
  private final LaneWatch laneWatch;
  private final Resize resize;
  private final Shutdown shutdown;
  private final Thread thread;

  /** Not a {@link Gate}: whoever starts the default engine may have its {@link Waiter} queued. */
  private final Semaphore tested = new Semaphore(0);

  private @Nullable Error selfTestFailure;

  private @Nullable Thread helper;
  private long tick = MIN_TICK_NANOS;
  private int quietPasses;
  private boolean distrusted;
  private boolean warned;
  private boolean stuck;

  private Sysmon(Engine engine, boolean permanent) {
    signal = engine.sysmon();
    idle = engine.idle();
    timers = engine.timers();
    netpoll = engine.netpoll();
    threads = engine.threads();
    handoff = engine.handoff();

    probes = engine.probes();
    scavenger = new Scavenger(engine);
    laneWatch = new LaneWatch(engine);
    this.permanent = permanent;
    retaker = new Retaker(engine);
    resize = new Resize(engine);
    thread = threads.newThread(this, "-sysmon");
    shutdown = new Shutdown(engine, resize, thread);
  }

  /**
   * Starts an engine: its sysmon, and the thread that starts Ms as they are needed.
   *
   * @param permanent whether the engine will never be closed
   * @throws LinkageError if this JDK does not behave as the engine assumes
   */
  public static Sysmon start(Engine engine, boolean permanent) {
    if (Simulator.current() != null) {
      throw new IllegalStateException("a real scheduler cannot be started inside a simulation");
    }
    Sysmon sysmon = new Sysmon(engine, permanent);
    sysmon.startThreads();
    return sysmon;
  }

  private void startThreads() {
    signal.attach(thread);
    thread.start();
    tested.acquireUninterruptibly();
    if (selfTestFailure != null) {
      throw selfTestFailure;
    }
    threads.start();
  }

  /** Returns the way to change the number of Ps. */
  public Resize resize() {
    return resize;
  }

  /** Returns the way to wait for the engine's end. */
  public Shutdown shutdown() {
    return shutdown;
  }

  @Override
  public void run() {
    try {
      SelfTest.check();
      TimeoutHook.install();
      Preload.initializeClasses();
      OsThread.prepareCaller();
      if (!permanent) {
        // The JDK's pollers would keep the scheduler of a goroutine that started them reachable.
        VirtualThreads.initializeJdkPoller();
      }
    } catch (Error e) {
      selfTestFailure = e;
      return;
    } finally {
      tested.release();
    }
    startHelper(preload);
    long due = Clock.now();
    while (true) {
      try {
        if (shutdown.checkDrained()) {
          break;
        }
        due = pass(due);
      } catch (RuntimeException | Error e) {
        warnOnce(e); // Without sysmon nothing would recover.
        LockSupport.parkNanos(MAX_TICK_NANOS);
      }
    }
    if (helper != null) {
      ThreadStarter.joinUninterruptibly(helper);
    }
    shutdown.terminate();
  }

  /** Runs one-time work that may block on a thread of its own. One such thread runs at a time. */
  private void startHelper(Runnable work) {
    try {
      Thread started = threads.newThread(work, "-start-up");
      started.start();
      helper = started;
    } catch (OutOfMemoryError noThread) {
      // Classes are then loaded by their first users, and the hook is tried at a later pass.
    }
  }

  private boolean isHelperBusy() {
    return helper != null && helper.isAlive();
  }

  /**
   * Warns only once, since a broken class fails at every pass. A full heap is left for the program
   * to report.
   */
  private void warnOnce(Throwable failure) {
    try {
      if (!warned && !(failure instanceof OutOfMemoryError)) {
        Log.warn("sysmon failed, and carries on", failure);
        warned = true;
      }
    } catch (Error e) {
      // The next failure warns instead.
    }
  }

  /** Inspects the engine if that is due, then waits. Returns when it is due next. */
  private long pass(long due) {
    long now = Clock.now();
    long next = due;
    if (now >= due) {
      // Distrust a late pass, but never two in a row: on an overloaded machine all are late.
      distrusted = !distrusted && now - due > OVERSLEPT_NANOS;
      inspect(now);
      next = Clock.now() + tick;
      if (tick == MAX_TICK_NANOS && sleep()) {
        tick = MIN_TICK_NANOS;
        quietPasses = 0;
        return Clock.now();
      }
    }
    Thread.interrupted();
    // While no P is moving, no M polls the network.
    if (stuck && tick == MIN_TICK_NANOS && netpoll.waitBriefly()) {
      return Clock.now();
    }
    LockSupport.parkNanos(this, next - Clock.now());
    return next;
  }

  private void inspect(long now) {
    timers.sysmonPassed(now);
    netpoll.pollIfNeglected(now);
    adjustTick(retaker.inspect(now, !distrusted));
    laneWatch.inspect(now);
    relieveStarvation();
    resize.followCpus(now);
    if (SocketHook.isDue() && !isHelperBusy()) {
      startHelper(preload);
    }
    WovenSwitch.turnOffIfDue(now);
    if (scavenger.runIfDue(now)) {
      netpoll.forgetPastWaiters();
    }
  }

  /** While no M can be had, nobody else watches the timers or asks the OS for a thread again. */
  private void relieveStarvation() {
    if (!threads.isStarved()) {
      return;
    }
    threads.setStarved(false);
    try {
      probes.starved();
      threads.warnOfLimit();
      timers.fireAll();
      handoff.resumeLocked();
      idle.recheck();
    } catch (RuntimeException | Error e) {
      threads.setStarved(true); // Otherwise sysmon would go to sleep, and nobody would ask again.
      throw e;
    }
  }

  private void adjustTick(Retaker.Finding finding) {
    stuck = finding == Retaker.Finding.STUCK;
    if (finding == Retaker.Finding.BLOCKED) {
      tick = TICK_AFTER_RETAKE_NANOS; // Goroutines that block tend to come together.
      quietPasses = 0;
    } else if (finding != Retaker.Finding.NOTHING && tick >= MIN_TICK_NANOS) {
      tick = MIN_TICK_NANOS;
      quietPasses = 0;
    } else if (++quietPasses > PASSES_BEFORE_BACK_OFF) {
      tick = Math.min(tick * 2, tick < MIN_TICK_NANOS ? MIN_TICK_NANOS : MAX_TICK_NANOS);
    }
  }

  /** Sleeps if every P is idle, and returns whether it did. */
  private boolean sleep() {
    if (!allIdle()) {
      return false;
    }
    timers.sysmonSleeps();
    signal.setAsleep(true);
    if (allIdle()) {
      long now = Clock.now();
      LockSupport.parkNanos(
          this, Math.min(scavenger.nextRound(), WovenSwitch.turnOffIfDue(now)) - now);
    }
    signal.setAsleep(false);
    return true;
  }

  private boolean allIdle() {
    return idle.areAllIdle() && !threads.isStarved() && !retaker.hasOverruns() && !isHelperBusy();
  }
}
