package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.timer.OrphanTimers;
import io.gmp.internal.timer.Timer;
import io.gmp.internal.timer.TimerHelper;

/** Decides which P's heap a timer joins, and when a P looks at its heap. */
public final class Timers {
  /** A timer that is further off than this from sysmon's latest pass cannot be due yet. */
  private static final long FAR_NANOS = 50_000_000;

  /** Half a ring, so that a flood of due timers does not overflow it. */
  private static final int BATCH = RunQueue.CAPACITY / 2;

  /** Made when a scheduler first closes with a timer pending. */
  private static final class Orphans {
    static final OrphanTimers TIMERS = new OrphanTimers(Clock::realNow);
  }

  private final TimerHelper helper = new TimerHelper();
  private final Procs procs;
  private final Idle idle;

  /** Written by sysmon at each pass; it passes at least every 10 ms while any P is busy. */
  private volatile long nearUntil = NEVER - 1;

  private volatile boolean ended;

  Timers(Procs procs, Idle idle) {
    this.procs = procs;
    this.idle = idle;
  }

  /** Starts a timer that is not pending, for the {@link Clock} time {@code when}. */
  public void start(Timer timer, long when) {
    insert(timer, when);
    announce(when);
  }

  /** The half of {@link #start} that may run under a {@link SpinLock}. */
  public void insert(Timer timer, long when) {
    if (when == NEVER) {
      return;
    }
    M m = M.current();
    P[] inUse = procs.inUse();
    // A heap has its own lock, so the M need not prove that the P is still its own.
    P p =
        m != null && m.engine.timers == this
            ? m.p
            : inUse[(int) (Thread.currentThread().threadId() % inUse.length)];
    boolean added = p.timers.add(timer, when) || inUse[0].timers.add(timer, when);
    if (!added && timer.outlivesScheduler()) {
      Orphans.TIMERS.heap().add(timer, when);
    }
  }

  /** The half of {@link #start} that must follow, outside any lock. */
  public void announce(long when) {
    if (ended) {
      Orphans.TIMERS.announce();
    } else {
      idle.watch(when);
    }
  }

  /** Returns the thread for the work that a timer may not do itself. */
  public TimerHelper helper() {
    return helper;
  }

  /**
   * Sysmon only, once the Ms have ended. Ends the helper, and leaves the timers that somebody
   * outside may still wait for to the JDK's timer thread. So do later calls of {@link #start}.
   */
  public void end() {
    Thread helperThread = helper.close();
    if (helperThread != null) {
      ThreadStarter.joinUninterruptibly(helperThread);
    }
    ended = true;
    for (P p : procs.inUse()) {
      p.timers.close();
      p.timers.dropSchedulerBound();
      if (p.timers.earliest() != NEVER) {
        p.timers.moveAllTo(Orphans.TIMERS.heap());
        Orphans.TIMERS.announce();
      }
    }
  }

  /**
   * Starts the alarm of the goroutine that is parking on the calling M. An M that has a P then
   * looks for work, and so at the timers, and needs no announcement.
   */
  void startAlarm(Stack sleeper, long when) {
    if (sleeper.alarm == null) {
      sleeper.alarm = new Alarm(sleeper);
    }
    insert(sleeper.alarm, when);
    if (requireNonNull(M.current()).guard.isLost()) {
      announce(when);
    }
  }

  /** Fires {@code p}'s due timers, reading the clock only if one is near. */
  void fireIfDue(P p) {
    if (p.timers.earliest() <= nearUntil) {
      p.timers.fireDue(Clock.now(), BATCH);
    }
  }

  /** Fires {@code p}'s due timers, and returns whether there were any. */
  public boolean fireNow(P p) {
    return p.timers.earliest() != NEVER && p.timers.fireDue(Clock.now(), BATCH) > 0;
  }

  /** Fires the due timers of every P. */
  public void fireAll() {
    for (P p : procs.inUse()) {
      fireNow(p);
    }
  }

  /** Returns the time of sysmon's latest pass, and reads the clock only while sysmon sleeps. */
  long roughNow() {
    long near = nearUntil;
    return near == NEVER - 1 ? Clock.now() : near - FAR_NANOS;
  }

  /** Sysmon only. */
  public void sysmonPassed(long now) {
    nearUntil = now + FAR_NANOS;
  }

  /** Sysmon only. Until its next pass, every timer counts as near. */
  public void sysmonSleeps() {
    nearUntil = NEVER - 1;
  }

  /** Ends a timed park. One that fires late is a spurious wake-up, which every caller tolerates. */
  static final class Alarm extends Timer {
    private final Stack sleeper;

    private Alarm(Stack sleeper) {
      this.sleeper = sleeper;
    }

    @Override
    protected void fire(long now) {
      sleeper.unparkAtDeadline();
    }
  }
}
