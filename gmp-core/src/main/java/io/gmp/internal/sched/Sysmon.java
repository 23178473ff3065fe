package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.SelfTest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The monitor thread. It holds no P, and watches the running ones through {@link Retaker}. It never
 * looks for lost work: with every P idle it sleeps, until somebody takes one.
 */
final class Sysmon implements Runnable {
  private static final long TICK_AFTER_RETAKE_NANOS = 20_000;
  private static final long MIN_TICK_NANOS = 1_000_000;
  private static final long MAX_TICK_NANOS = 10_000_000;
  private static final int PASSES_BEFORE_BACK_OFF = 20;

  /** Later than this, a pass follows a pause of the whole JVM or machine, and proves nothing. */
  private static final long OVERSLEPT_NANOS = 5_000_000;

  private final Engine engine;
  final Retaker retaker;

  /** Not a {@link Gate}: whoever starts the default engine may have its {@link Waiter} queued. */
  private final Semaphore tested = new Semaphore(0);

  private @Nullable Thread thread;
  private @Nullable Error selfTestFailure;
  private volatile boolean asleep;

  private long tick = MIN_TICK_NANOS;
  private int quietPasses;
  private boolean doubted;
  private boolean warned;
  private long nextScavenge;
  private int spareStacksSeen;

  Sysmon(Engine engine) {
    this.engine = engine;
    retaker = new Retaker(engine);
  }

  void start() {
    thread = engine.threads.newThread(this, "-sysmon");
    thread.start();
    tested.acquireUninterruptibly();
    if (selfTestFailure != null) {
      throw selfTestFailure;
    }
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  /** Follows the write of the idle count; pairs with {@link #sleep}. */
  void wakeIfAsleep() {
    if (asleep) {
      asleep = false;
      wake();
    }
  }

  void join() {
    joinUninterruptibly(requireNonNull(thread));
  }

  static void joinUninterruptibly(Thread other) {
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

  @Override
  public void run() {
    try {
      SelfTest.check();
      Warmup.initializeClasses();
    } catch (Error e) {
      selfTestFailure = e;
      return;
    } finally {
      tested.release();
    }
    Thread warmup = startWarmup();
    nextScavenge = Clock.after(engine.config.keepAliveNanos());
    long due = Clock.now();
    while (true) {
      try {
        if (engine.shutdown.checkDrained()) {
          break;
        }
        due = pass(due);
        engine.refugees.passOn();
      } catch (RuntimeException | Error e) {
        warnOnce(e); // Without sysmon nothing would recover.
        LockSupport.parkNanos(MAX_TICK_NANOS);
      }
    }
    if (warmup != null) {
      joinUninterruptibly(warmup);
    }
    engine.shutdown.terminate();
  }

  private @Nullable Thread startWarmup() {
    try {
      Thread warmup = engine.threads.newThread(new Warmup(engine), "-start-up");
      warmup.start();
      return warmup;
    } catch (OutOfMemoryError noThread) {
      return null; // Each class is then loaded by its first user.
    }
  }

  /** A broken class fails at every pass, and a full heap is the program's to report. */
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

  /** Does the rounds if they are due, then waits. Returns when they are due next. */
  private long pass(long due) {
    long now = Clock.now();
    long next = due;
    if (now >= due) {
      // Never twice running, or an overloaded machine would get no retakes at all.
      doubted = !doubted && now - due > OVERSLEPT_NANOS;
      makeRounds(now);
      next = Clock.now() + tick;
      if (tick == MAX_TICK_NANOS && sleep()) {
        tick = MIN_TICK_NANOS;
        quietPasses = 0;
        return Clock.now();
      }
    }
    Thread.interrupted();
    LockSupport.parkNanos(this, next - Clock.now());
    return next;
  }

  private void makeRounds(long now) {
    engine.timers.sysmonPassed(now);
    engine.netpoll.pollIfNeglected(now);
    adjustTick(retaker.inspect(now, !doubted));
    engine.threads.relieveStarvation();
    engine.resize.followCpus(now);
    WovenSwitch.turnOffIfDue(now);
    if (now >= nextScavenge) {
      nextScavenge = Clock.after(engine.config.keepAliveNanos());
      scavenge();
    }
  }

  private void adjustTick(Retaker.Finding finding) {
    if (finding == Retaker.Finding.BLOCKED) {
      tick = TICK_AFTER_RETAKE_NANOS; // Goroutines that block tend to come together.
      quietPasses = 0;
    } else if (finding == Retaker.Finding.STALLED && tick >= MIN_TICK_NANOS) {
      tick = MIN_TICK_NANOS;
      quietPasses = 0;
    } else if (++quietPasses > PASSES_BEFORE_BACK_OFF) {
      tick = Math.min(tick * 2, tick < MIN_TICK_NANOS ? MIN_TICK_NANOS : MAX_TICK_NANOS);
    }
  }

  /** Retires the stacks that have been spare since the last time, and those of idle Ps. */
  private void scavenge() {
    SpareStacks spare = engine.spareStacks;
    spare.retire(Math.min(spareStacksSeen, spare.size()));
    List<Stack> cached = new ArrayList<>();
    engine.idle.takeCachedStacks(cached);
    for (Stack stack : cached) {
      spare.add(stack);
    }
    spareStacksSeen = spare.size();
  }

  /** Sleeps if every P is idle, and returns whether it did. */
  private boolean sleep() {
    if (!allIdle()) {
      return false;
    }
    engine.timers.sysmonSleeps();
    asleep = true;
    if (allIdle()) {
      long now = Clock.now();
      LockSupport.parkNanos(this, Math.min(nextScavenge, WovenSwitch.turnOffIfDue(now)) - now);
    }
    asleep = false;
    return true;
  }

  private boolean allIdle() {
    return engine.idle.procs() == engine.procs.length && !engine.threads.isStarved();
  }
}
