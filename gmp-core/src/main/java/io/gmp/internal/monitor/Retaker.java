package io.gmp.internal.monitor;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.jdk.OsThreads;
import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Handoff;
import io.gmp.internal.sched.Idle;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.P;
import io.gmp.internal.sched.Procs;
import io.gmp.internal.sched.Standby;
import io.gmp.internal.sched.SysmonSignal;
import io.gmp.internal.sched.ThreadStarter;
import io.gmp.internal.sched.Timers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Sysmon's watch over the running Ps. It ends slices, and takes a P from a goroutine that is
 * blocked, or that computes for a second slice without reaching a safe point.
 */
final class Retaker {
  /** The most pressing thing that a pass saw. */
  enum Finding {
    NOTHING,
    STALLED,
    BLOCKED
  }

  /** How long a blocked M may keep a P that nobody needs. */
  private static final long PATIENCE_NANOS = 10_000_000;

  /** What sysmon last saw of one P. */
  private static final class Sample {
    int schedTick;
    int progress;
    long sliceStart;
    long stalledSince;
    long expiredAt = NEVER;
    long probeAt;

    /** Whether the latest probe in this stall found the M running. */
    boolean computing;
  }

  private final Procs procs;
  private final Idle idle;
  private final Handoff handoff;
  private final Standby standby;
  private final Timers timers;
  private final ThreadStarter threads;
  private final SysmonSignal signal;
  private final Config config;
  private final List<Sample> samples = new ArrayList<>();

  /** Ms that lost their P to sysmon and are not yet back. */
  private final Set<M> withoutP = new HashSet<>();

  private int overruns;

  Retaker(Engine engine) {
    procs = engine.procs();
    idle = engine.idle();
    handoff = engine.handoff();
    standby = engine.standby();
    timers = engine.timers();
    threads = engine.threads();
    signal = engine.sysmon();
    config = engine.config();
  }

  /** Looks at every P. It retakes none unless {@code trusted}. */
  Finding inspect(long now, boolean trusted) {
    askMsWithoutPToYield();
    Finding finding = Finding.NOTHING;
    boolean stuck = idle.procs() == 0;
    for (P p : procs.inUse()) {
      if (p.id() == samples.size()) {
        samples.add(new Sample());
      }
      Sample sample = samples.get(p.id());
      Finding one = inspect(p, sample, now, trusted);
      if (one.compareTo(finding) > 0) {
        finding = one;
      }
      stuck &= p.holder() == null || sample.stalledSince != now;
    }
    updateStandby(now, stuck);
    return overruns > 0 && stuck && finding == Finding.NOTHING ? Finding.STALLED : finding;
  }

  /** While goroutines overrun, a P can be a long time waiting for a thread or for the OS. */
  private void updateStandby(long now, boolean stuck) {
    M overrunning = standby.dismissIfOverrunning(now);
    if (overrunning != null) {
      withoutP.add(overrunning);
      overrunning.setLoss(M.Loss.OVERRUN);
      if (overrunning.heldP() != null) {
        overrunning.setLoss(null);
      }
      LockSupport.unpark(overrunning); // If it has gone idle meanwhile, it clears the mark.
    }
    boolean room = overruns < config.maxOverrun() && !threads.isStarved();
    standby.update(overruns > 0 && room, stuck);
    if (overruns > 0 && stuck) {
      timers.fireAll();
    }
  }

  /** Asks again at each pass, since a goroutine that was pinned could not answer. */
  private void askMsWithoutPToYield() {
    for (M m = signal.pollNewlyWithoutP(); m != null; m = signal.pollNewlyWithoutP()) {
      withoutP.add(m);
    }
    overruns = 0;
    for (var iterator = withoutP.iterator(); iterator.hasNext(); ) {
      M m = iterator.next();
      M.Loss loss = m.loss();
      if (loss == null) {
        iterator.remove();
      } else {
        overruns += loss == M.Loss.OVERRUN ? 1 : 0;
        m.requestPreempt();
      }
    }
  }

  private Finding inspect(P p, Sample sample, long now, boolean trusted) {
    M m = p.holder();
    int progress = p.progress();
    int schedTick = p.schedTick();
    boolean stalled = m != null && progress == sample.progress;
    if (!stalled) {
      sample.progress = progress;
      sample.stalledSince = now;
      sample.probeAt = now;
      sample.computing = false;
    }
    if (m == null || schedTick != sample.schedTick) {
      sample.schedTick = schedTick;
      sample.sliceStart = now;
      sample.expiredAt = NEVER;
      return Finding.NOTHING;
    }
    if (stalled && trusted && retakeIfBlocked(p, m, sample, now)) {
      return Finding.BLOCKED;
    }
    long slice = config.timeSliceNanos();
    if (slice != 0 && now - sample.sliceStart >= slice) {
      expire(p, m, sample, now);
      if (stalled && trusted && now - sample.expiredAt >= slice) {
        overrun(p, m);
      }
    }
    return stalled ? Finding.STALLED : Finding.NOTHING;
  }

  private boolean retakeIfBlocked(P p, M m, Sample sample, long now) {
    long stalledFor = now - sample.stalledSince;
    if (stalledFor < PATIENCE_NANOS
        && idle.wantsWork()
        && p.queue().isEmpty()
        && !p.hasDueTimer()) {
      return false;
    }
    boolean blocked =
        m.isInSyscall() || m.getState() != Thread.State.RUNNABLE || probe(m, sample, now);
    return blocked && p.progress() == sample.progress && retake(p, m, M.Loss.BLOCKED);
  }

  /**
   * Returns whether the OS shows {@code m} to be blocked. After a pause of the JVM, sysmon can be
   * awake before the M is, so one that was computing must be found asleep in two passes in a row.
   */
  private static boolean probe(M m, Sample sample, long now) {
    if (now < sample.probeAt) {
      return false;
    }
    boolean wasComputing = sample.computing;
    sample.computing = !osSaysBlocked(m);
    if (sample.computing) {
      // Asking the OS is slow, and the longer a goroutine has computed the less likely it blocks.
      sample.probeAt = now + Math.min((now - sample.stalledSince) / 2, PATIENCE_NANOS);
    }
    return !sample.computing && !wasComputing;
  }

  private static boolean osSaysBlocked(M m) {
    try {
      return OsThreads.isBlocked(m, m.statPath());
    } catch (OutOfMemoryError | LinkageError e) {
      return false; // No evidence. The other Ps must still be looked at, and this one may overrun.
    }
  }

  private void expire(P p, M m, Sample sample, long now) {
    sample.expiredAt = Math.min(sample.expiredAt, now);
    p.expireSlice();
    m.requestPreempt();
    if (isNeeded(p)) {
      WovenSwitch.turnOn(now);
    }
  }

  private void overrun(P p, M m) {
    if (!isNeeded(p)) {
      return;
    }
    if (overruns >= config.maxOverrun()) {
      timers.fireNow(p); // Nobody else will.
    } else if (retake(p, m, M.Loss.OVERRUN)) {
      overruns++;
    }
  }

  /** Returns whether work waits that no other P is free to take. */
  private boolean isNeeded(P p) {
    return !idle.wantsWork() && handoff.workWaitsFor(p);
  }

  private boolean retake(P p, M m, M.Loss why) {
    withoutP.add(m);
    return handoff.retake(p, m, why);
  }
}
