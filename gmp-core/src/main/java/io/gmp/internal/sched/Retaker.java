package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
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

  private final Engine engine;
  private final List<Sample> samples = new ArrayList<>();

  /** Ms that lost their P to sysmon and are not yet back. */
  private final Set<M> adrift = new HashSet<>();

  /** On their way to {@link #adrift}. */
  private final Queue<M> strays = new ConcurrentLinkedQueue<>();

  private int overruns;

  Retaker(Engine engine) {
    this.engine = engine;
  }

  /** Looks at every P. It retakes none unless {@code trusted}. */
  Finding inspect(long now, boolean trusted) {
    recallAdrift();
    Finding finding = Finding.NOTHING;
    boolean stuck = engine.idle.procs() == 0;
    for (P p : engine.procs) {
      if (p.id == samples.size()) {
        samples.add(new Sample());
      }
      Sample sample = samples.get(p.id);
      Finding one = inspect(p, sample, now, trusted);
      if (one.compareTo(finding) > 0) {
        finding = one;
      }
      stuck &= p.m == null || sample.stalledSince != now;
    }
    coverForOverruns(now, stuck);
    return overruns > 0 && stuck && finding == Finding.NOTHING ? Finding.STALLED : finding;
  }

  /** While goroutines overrun, a P can be a long time waiting for a thread or for the OS. */
  private void coverForOverruns(long now, boolean stuck) {
    M overrunning = engine.standby.relieveIfOverrunning(now);
    if (overrunning != null) {
      adrift.add(overrunning);
      overrunning.loss = M.Loss.OVERRUN;
      if (!overrunning.guard.isLost()) {
        overrunning.loss = null;
      }
      LockSupport.unpark(overrunning); // If it has gone idle meanwhile, it takes that back.
    }
    boolean room = overruns < engine.config.maxOverrun() && !engine.threads.isStarved();
    engine.standby.update(overruns > 0 && room, stuck);
    if (overruns > 0 && stuck) {
      for (P p : engine.procs) {
        engine.timers.fireNow(p);
      }
    }
  }

  /** Called on {@code m}, which lost its P some other way and, being pinned, cannot queue. */
  void keepAsking(M m) {
    m.loss = M.Loss.PINNED;
    strays.add(m);
  }

  /** Asks again at each pass, since a goroutine that was pinned could not answer. */
  private void recallAdrift() {
    for (M stray = strays.poll(); stray != null; stray = strays.poll()) {
      adrift.add(stray);
    }
    overruns = 0;
    for (var iterator = adrift.iterator(); iterator.hasNext(); ) {
      M m = iterator.next();
      M.Loss loss = m.loss;
      if (loss == null) {
        iterator.remove();
      } else {
        overruns += loss == M.Loss.OVERRUN ? 1 : 0;
        if (!m.preempt) {
          m.preempt = true;
        }
      }
    }
  }

  private Finding inspect(P p, Sample sample, long now, boolean trusted) {
    M m = p.m;
    int progress = p.progress();
    int schedTick = p.schedTick;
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
    long slice = engine.config.timeSliceNanos();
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
        && engine.wantsWork()
        && p.queue.isEmpty()
        && !Timers.isDue(p)) {
      return false;
    }
    boolean blocked =
        Syscall.isAnnounced(m) || m.getState() != Thread.State.RUNNABLE || probe(m, sample, now);
    return blocked && p.progress() == sample.progress && retake(p, m, M.Loss.BLOCKED);
  }

  /**
   * Returns whether the OS shows {@code m} to be blocked. After a pause of the JVM, sysmon can be
   * awake before the M is, so one that was computing must be found asleep in two passes running.
   */
  private static boolean probe(M m, Sample sample, long now) {
    if (now < sample.probeAt) {
      return false;
    }
    boolean wasComputing = sample.computing;
    sample.computing = !osSaysBlocked(m);
    if (sample.computing) {
      // Asking the OS is dear, and the longer a goroutine has computed the less likely it blocks.
      sample.probeAt = now + Math.min((now - sample.stalledSince) / 2, PATIENCE_NANOS);
    }
    return !sample.computing && !wasComputing;
  }

  private static boolean osSaysBlocked(M m) {
    try {
      return OsThreads.isBlocked(m);
    } catch (OutOfMemoryError | LinkageError e) {
      return false; // No evidence. The other Ps must still be looked at, and this one may overrun.
    }
  }

  private void expire(P p, M m, Sample sample, long now) {
    sample.expiredAt = Math.min(sample.expiredAt, now);
    p.sliceExpired = true;
    m.preempt = true;
    if (isNeeded(p)) {
      WovenSwitch.turnOn(now);
    }
  }

  private void overrun(P p, M m) {
    if (!isNeeded(p)) {
      return;
    }
    if (overruns >= engine.config.maxOverrun()) {
      engine.timers.fireNow(p); // Nobody else will.
    } else if (retake(p, m, M.Loss.OVERRUN)) {
      overruns++;
    }
  }

  /** Returns whether work waits that no other P is free to take. */
  private boolean isNeeded(P p) {
    return !engine.wantsWork() && engine.handoff.workWaitsFor(p);
  }

  private boolean retake(P p, M m, M.Loss why) {
    adrift.add(m);
    m.loss = why; // Before the M can notice.
    if (!p.retakeFrom(m)) {
      m.loss = null;
      return false;
    }
    engine.handoff.handOff(p);
    FlightEvents.handedOff(m, p, why);
    return true;
  }
}
