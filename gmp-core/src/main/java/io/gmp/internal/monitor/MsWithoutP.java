package io.gmp.internal.monitor;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.OsThread;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.SysmonSignal;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The Ms that have lost their P and whose goroutines go on. Sysmon asks each to yield, and keeps
 * looking at it: one that blocks stops counting as an overrun, and one that computes starts to.
 */
final class MsWithoutP {
  private static final long LOOK_AGAIN_NANOS = 25_000_000;

  private static final class Entry {
    final M m;
    final BlockProbe probe = new BlockProbe();
    long lookAt;

    /** The M's CPU time at the first look since it lost its P. */
    long firstCpuNanos = OsThread.UNKNOWN;

    Entry(M m) {
      this.m = m;
    }
  }

  private final SysmonSignal signal;
  private final long hogCpuNanos;
  private final Map<M, Entry> entries = new HashMap<>();
  private int overruns;
  private boolean sawLongHog;

  MsWithoutP(Engine engine) {
    signal = engine.sysmon();
    hogCpuNanos = 2 * engine.config().timeSliceNanos();
  }

  static void preload() {
    Fields.initialize(MethodHandles.lookup(), Entry.class);
  }

  /** Begins to watch {@code m}. Call it before the retake, since it may find no memory. */
  void add(M m, long now) {
    Entry entry = new Entry(m);
    entry.lookAt = now;
    entries.put(m, entry);
  }

  /** Counts an overrun that has just begun, until the next pass counts again. */
  void countOverrun() {
    overruns++;
  }

  int overruns() {
    return overruns;
  }

  /** Returns whether the latest pass found that an overrun has used two slices of CPU time. */
  boolean sawLongHog() {
    return sawLongHog;
  }

  /** Asking the OS is slow, so a pass looks at just one M of each kind: the one most overdue. */
  void inspect(long now, boolean trusted) {
    for (M m = signal.pollNewlyWithoutP(); m != null; m = signal.pollNewlyWithoutP()) {
      add(m, now);
    }
    overruns = 0;
    sawLongHog = false;
    Entry overrun = null;
    Entry other = null;
    for (var iterator = entries.values().iterator(); iterator.hasNext(); ) {
      Entry entry = iterator.next();
      M.Loss loss = entry.m.loss();
      if (loss == null) {
        iterator.remove();
        continue;
      }
      entry.m.requestPreempt(); // At each pass, since a goroutine that was pinned could not yield.
      if (loss == M.Loss.OVERRUN) {
        entry.m.countOverrun(null); // It may have begun before there was a lane, or in another.
        overruns++;
        overrun = moreOverdue(overrun, entry);
      } else {
        other = moreOverdue(other, entry);
      }
    }
    if (trusted) {
      lookIfDue(overrun, now);
      lookIfDue(other, now);
    }
  }

  private static Entry moreOverdue(@Nullable Entry best, Entry entry) {
    return best == null || entry.lookAt < best.lookAt ? entry : best;
  }

  private void lookIfDue(@Nullable Entry entry, long now) {
    if (entry == null || now < entry.lookAt) {
      return;
    }
    entry.lookAt = now + LOOK_AGAIN_NANOS;
    M m = entry.m;
    M.Loss loss = m.loss();
    if (BlockProbe.isKnownBlocked(m) || entry.probe.look(m)) {
      entry.firstCpuNanos = OsThread.UNKNOWN;
      if (loss == M.Loss.OVERRUN && m.changeLoss(loss, M.Loss.BLOCKED)) {
        overruns--;
      }
    } else if (entry.probe.sawComputing()) {
      noteComputing(entry, loss);
    }
  }

  /** A thread that has only just woken is running too, so its CPU time must have moved as well. */
  private void noteComputing(Entry entry, M.@Nullable Loss loss) {
    long cpu = entry.probe.cpuNanos();
    if (entry.firstCpuNanos == OsThread.UNKNOWN) {
      entry.firstCpuNanos = cpu;
    }
    long used = cpu - entry.firstCpuNanos;
    if (loss == M.Loss.OVERRUN) {
      sawLongHog |= used >= hogCpuNanos;
    } else if (loss != null && used > 0 && entry.m.changeLoss(loss, M.Loss.OVERRUN)) {
      overruns++;
    }
  }
}
