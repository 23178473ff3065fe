package io.gmp.internal.monitor;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.GlobalQueue;
import io.gmp.internal.sched.Handoff;
import io.gmp.internal.sched.Idle;
import io.gmp.internal.sched.LaneChooser;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.P;
import io.gmp.internal.sched.Procs;
import io.gmp.internal.sched.Standby;
import io.gmp.internal.sched.ThreadStarter;
import io.gmp.internal.sched.Timers;
import java.util.ArrayList;
import java.util.List;

/**
 * Sysmon's watch over the running Ps. It ends slices, and takes a P from a goroutine that is
 * blocked. If work waits, it also takes a P from one that reaches no safe point: after two slices
 * or, while there are long hogs anyway and no P is moving, after a millisecond.
 */
final class Retaker {
  /** The most urgent thing that a pass saw. */
  enum Finding {
    NOTHING,
    /** A P has not moved since the last pass, or may soon not. */
    STALLED,
    /** No P is free, and none has moved except to background work. So no M polls the network. */
    STUCK,
    BLOCKED
  }

  /** How long a blocked M may keep a P that nobody needs. */
  private static final long PATIENCE_NANOS = 10_000_000;

  private static final long EARLY_RETAKE_NANOS = 900_000;

  /**
   * More queued goroutines than this are a batch. An early retake would start one of them sooner,
   * and the last no sooner.
   */
  private static final int BATCH = 256;

  /** What sysmon last saw of one P. */
  private static final class Sample {
    final BlockProbe probe = new BlockProbe();
    int schedTick;
    int progress;
    long sliceStart;
    long stalledSince;
    long expiredAt = NEVER;
    long probeAt;
  }

  private final Procs procs;
  private final GlobalQueue global;
  private final LaneChooser lanes;
  private final Idle idle;
  private final Handoff handoff;
  private final Standby standby;
  private final Timers timers;
  private final ThreadStarter threads;
  private final Config config;
  private final MsWithoutP withoutP;
  private final Overload overload;
  private final List<Sample> samples = new ArrayList<>();

  Retaker(Engine engine) {
    procs = engine.procs();
    global = engine.global();
    lanes = engine.lanes().chooser();
    idle = engine.idle();
    handoff = engine.handoff();
    standby = engine.standby();
    timers = engine.timers();
    threads = engine.threads();
    config = engine.config();
    withoutP = new MsWithoutP(engine);
    overload = new Overload(engine);
  }

  /** Returns whether a goroutine overruns. It has to be watched even if every P is idle. */
  boolean hasOverruns() {
    return withoutP.overruns() > 0;
  }

  /** Looks at every P. It retakes none unless {@code trusted}. */
  Finding inspect(long now, boolean trusted) {
    withoutP.inspect(now, trusted);
    overload.update(now, withoutP);
    Finding finding = overload.hasLongHogs(now) ? Finding.STALLED : Finding.NOTHING;
    boolean allBusy = idle.procs() == 0;
    boolean stuck = allBusy;
    P[] inUse = procs.inUse();
    for (P p : inUse) {
      if (p.id() == samples.size()) {
        samples.add(new Sample());
      }
      Sample sample = samples.get(p.id());
      Finding one = inspect(p, sample, now, trusted);
      if (one.compareTo(finding) > 0) {
        finding = one;
      }
      if (p.holder() != null && sample.stalledSince == now) {
        stuck = false;
      } else if (allBusy) {
        timers.fireNow(p); // No M will: only an M that is out of work looks at another P's timers.
      }
    }
    if (stuck) {
      if (hasOverruns()) {
        overload.workWaitsBehindHog(now);
      }
      if (trusted && overload.hasLongHogs(now)) {
        retakeEarly(inUse, now);
      }
    }
    updateStandby(now, stuck);
    return finding != Finding.BLOCKED && noMPolls(inUse, now) ? Finding.STUCK : finding;
  }

  private boolean noMPolls(P[] inUse, long now) {
    for (P p : inUse) {
      boolean moved = p.holder() != null && samples.get(p.id()).stalledSince == now;
      if (moved && !p.lane().settings().background()) {
        return false;
      }
    }
    return idle.procs() == 0;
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
      sample.probe.reset();
    }
    if (m == null || schedTick != sample.schedTick) {
      sample.schedTick = schedTick;
      sample.sliceStart = now;
      sample.expiredAt = NEVER;
      // A background goroutine has no slice to use up, and may already be in the way.
      if (m == null || !p.lane().settings().background()) {
        return Finding.NOTHING;
      }
    }
    if (stalled && trusted && retakeIfBlocked(p, m, sample, now)) {
      return Finding.BLOCKED;
    }
    if (now - sample.stalledSince >= PATIENCE_NANOS) {
      handoff.releaseHeldBack(p);
    }
    long slice = config.timeSliceNanos();
    if (slice != 0 && holdsUpForeground(p)) {
      expire(p, m, sample, now);
      if (stalled && trusted && now - sample.expiredAt >= EARLY_RETAKE_NANOS) {
        overrun(p, m, now);
      }
    } else if (slice != 0 && now - sample.sliceStart >= slice) {
      if (stalled) {
        expire(p, m, sample, now);
      } else {
        p.expireSlice(); // A chain ends at its next switch. Its latest link is no hog.
      }
      if (stalled && trusted && now - sample.expiredAt >= slice && isNeeded(p)) {
        overrun(p, m, now);
      }
    }
    return stalled || p.lane().settings().background() ? Finding.STALLED : Finding.NOTHING;
  }

  /** Other work does not wait out the slice of a background lane's goroutine. */
  private boolean holdsUpForeground(P p) {
    return p.lane().settings().background()
        && !idle.wantsWork()
        && (lanes.foregroundWaits() || p.hasDueTimer() || procs.hasForegroundWork());
  }

  private boolean retakeIfBlocked(P p, M m, Sample sample, long now) {
    long stalledFor = now - sample.stalledSince;
    if (stalledFor < PATIENCE_NANOS
        && idle.wantsWork()
        && p.queue().isEmpty()
        && !p.hasDueTimer()
        && !p.keepsItsLaneWaiting()) {
      return false;
    }
    boolean blocked = BlockProbe.isKnownBlocked(m) || probe(m, sample, now);
    return blocked && p.progress() == sample.progress && retake(p, m, M.Loss.BLOCKED, now);
  }

  private static boolean probe(M m, Sample sample, long now) {
    if (now < sample.probeAt) {
      return false;
    }
    boolean blocked = sample.probe.look(m);
    if (sample.probe.sawComputing()) {
      // The longer a goroutine has computed, the less likely it is to block.
      sample.probeAt = now + Math.min((now - sample.stalledSince) / 2, PATIENCE_NANOS);
    }
    return blocked;
  }

  private void expire(P p, M m, Sample sample, long now) {
    sample.expiredAt = Math.min(sample.expiredAt, now);
    p.expireSlice();
    m.requestPreempt();
    if (!idle.wantsWork() && now - sample.stalledSince >= config.timeSliceNanos()) {
      overload.workWaitsBehindHog(now);
    }
    if (isNeeded(p) || holdsUpForeground(p) || p.keepsItsLaneWaiting()) {
      WovenSwitch.turnOn(now);
    }
  }

  /** Frees one P for each fresh goroutine that waits, as far as the Ps go. */
  private void retakeEarly(P[] inUse, long now) {
    int waiting = global.sizeWithoutPreempted() + lanes.nextLanesLength();
    for (P p : inUse) {
      if (!p.lane().settings().background() && !p.lane().isAtCap()) {
        waiting += p.queue().size() + (p.queue().hasNext() ? 1 : 0);
      }
    }
    if (waiting > BATCH) {
      return;
    }
    waiting -= idle.spinners();
    for (int i = 0; i < inUse.length && waiting > 0; i++) {
      P p = inUse[i];
      M m = p.holder();
      Sample sample = samples.get(p.id());
      if (m != null && now - sample.stalledSince >= EARLY_RETAKE_NANOS && overrun(p, m, now)) {
        WovenSwitch.turnOn(now); // So that woven code soon gives the extra thread back.
        waiting--;
      }
    }
  }

  /** Takes {@code p} from a goroutine that computes, if one more may overrun. */
  private boolean overrun(P p, M m, long now) {
    if (!overload.allowsOverrun(withoutP.overruns(), now)) {
      handoff.releaseWokenNext(p);
      return false;
    }
    p.expireSlice();
    if (!retake(p, m, M.Loss.OVERRUN, now)) {
      return false;
    }
    overload.overran(withoutP.overruns(), now);
    withoutP.countOverrun();
    return true;
  }

  /** Returns whether work waits that no other P is free to take. */
  private boolean isNeeded(P p) {
    return !idle.wantsWork() && handoff.workWaitsFor(p);
  }

  private boolean retake(P p, M m, M.Loss why, long now) {
    withoutP.add(m, now);
    return handoff.retake(p, m, why, samples.get(p.id()).progress);
  }

  /** While goroutines overrun, a P can be a long time waiting for a thread or for the OS. */
  private void updateStandby(long now, boolean stuck) {
    boolean wanted =
        hasOverruns() && overload.isBelowLimit(withoutP.overruns()) && !threads.isStarved();
    M leaving = standby.dueToLeave(now, wanted);
    if (leaving != null) {
      withoutP.add(leaving, now);
      standby.dismiss(leaving);
    }
    standby.setOpen(wanted && stuck);
  }
}
