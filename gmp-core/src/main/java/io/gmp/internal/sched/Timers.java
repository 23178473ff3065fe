package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.Access;
import io.gmp.internal.timer.Timer;
import io.gmp.internal.timer.TimerHeap;

/** Decides which P's heap a timer joins, and who fires it. */
public final class Timers {
  /** A timer further off than this from sysmon's last look at the clock is not worth another. */
  private static final long FAR_NANOS = 50_000_000;

  /** Half a ring, so that a flood of due timers does not overflow it. */
  private static final int BATCH = RunQueue.CAPACITY / 2;

  private final Engine engine;

  /** Written by sysmon at each pass; it passes at least every 10 ms while any P is busy. */
  private volatile long nearUntil = NEVER - 1;

  private volatile boolean ended;

  Timers(Engine engine) {
    this.engine = engine;
  }

  /** Returns the timers of the caller's scheduler, or else of the default one. */
  public static Timers current() {
    M m = M.current();
    return (m == null ? Access.get().defaultEngine() : m.engine).timers;
  }

  /** Starts a timer that is not pending, for the {@link Clock} time {@code when}. */
  public void start(Timer timer, long when) {
    insert(timer, when);
    announce(when);
  }

  /**
   * The half of {@link #start} that may run under a {@link SpinLock}. It may drop the timer if
   * {@link #haveEnded} is true afterwards.
   */
  public void insert(Timer timer, long when) {
    if (when == NEVER) {
      return;
    }
    M m = M.current();
    P[] procs = engine.procs;
    // A heap has its own lock, so the M need not prove that the P is still its own.
    P p =
        m != null && m.engine == engine
            ? m.p
            : procs[(int) (Thread.currentThread().threadId() % procs.length)];
    if (!p.timers.add(timer, when)) {
      procs[0].timers.add(timer, when);
    }
  }

  /** The half of {@link #start} that must follow, outside any lock. */
  public void announce(long when) {
    engine.watcher.watch(when);
  }

  /** Returns whether the engine has no M left, and so is not that of {@link #current}. */
  public boolean haveEnded() {
    return ended;
  }

  /** Starts a goroutine's own alarm. Its M is about to look for work, and so at the timers. */
  static void startBeforePark(Timer timer, long when) {
    M m = requireNonNull(M.current());
    Timers timers = m.engine.timers;
    timers.insert(timer, when);
    if (m.guard.isLost()) {
      timers.announce(when);
    }
  }

  /** Fires {@code p}'s due timers, reading the clock only if one is near. */
  void fireIfDue(P p) {
    if (p.timers.earliest() <= nearUntil) {
      p.timers.fireDue(Clock.now(), BATCH);
    }
  }

  /** Fires {@code p}'s due timers, and returns whether there were any. */
  boolean fireNow(P p) {
    return p.timers.earliest() != NEVER && p.timers.fireDue(Clock.now(), BATCH) > 0;
  }

  static boolean isDue(P p) {
    long earliest = p.timers.earliest();
    return earliest != NEVER && earliest <= Clock.now();
  }

  /** Returns the time of sysmon's latest pass, and reads the clock only while sysmon sleeps. */
  long roughNow() {
    long near = nearUntil;
    return near == NEVER - 1 ? Clock.now() : near - FAR_NANOS;
  }

  /** Sysmon only. */
  void sysmonPassed(long now) {
    nearUntil = now + FAR_NANOS;
  }

  /** Sysmon only. Until its next pass, every timer counts as near. */
  void sysmonSleeps() {
    nearUntil = NEVER - 1;
  }

  long earliest() {
    long earliest = NEVER;
    for (P p : engine.procs) {
      earliest = Math.min(earliest, p.timers.earliest());
    }
    return earliest;
  }

  /** Leaves the timers that somebody outside may still wait for to the default scheduler. */
  void bequeath() {
    ended = true;
    for (P p : engine.procs) {
      TimerHeap heap = p.timers;
      heap.close();
      heap.dropSchedulerBound();
      if (heap.earliest() != NEVER) {
        Engine heir = Access.get().defaultEngine();
        heap.moveAllTo(heir.procs[0].timers);
        heir.timers.announce(heir.timers.earliest());
      }
    }
  }
}
