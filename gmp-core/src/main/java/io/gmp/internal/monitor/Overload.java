package io.gmp.internal.monitor;

import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.GlobalQueue;

/** Sysmon's judgement of how overloaded the engine is, and so of when one more may overrun. */
final class Overload {
  /** How long a sign of overload stays in force. */
  private static final long HOLD_NANOS = 1_000_000_000;

  private final GlobalQueue global;
  private final int maxOverrun;
  private final HeapRoom heap = new HeapRoom();

  private long wokenFirstUntil;
  private long longHogsUntil;
  private long overrunsUntil;

  Overload(Engine engine) {
    global = engine.global();
    maxOverrun = engine.config().timeSliceNanos() == 0 ? 0 : engine.config().maxOverrun();
  }

  /** Called at the start of each pass. */
  void update(long now, MsWithoutP withoutP) {
    if (withoutP.sawLongHog()) {
      longHogsUntil = now + HOLD_NANOS;
    }
    global.setWokenFirst(now < wokenFirstUntil);
    if (withoutP.overruns() > 0) {
      overrunsUntil = now + HOLD_NANOS;
    }
    if (now < overrunsUntil) {
      heap.sample(now, withoutP.overruns());
    } else {
      heap.reset();
    }
  }

  /** Records that a hog keeps work waiting. Woken goroutines go first for a while. */
  void workWaitsBehindHog(long now) {
    wokenFirstUntil = now + HOLD_NANOS;
    global.setWokenFirst(true);
  }

  /**
   * Returns whether goroutines have lately overrun for long. The OS shares the cores then anyway,
   * so nothing is gained by making fresh work wait for a slice's end. The evidence is CPU time: by
   * the clock, short tasks among many threads would look long, and keep this true themselves.
   */
  boolean hasLongHogs(long now) {
    return now < longHogsUntil;
  }

  /** Returns whether the limit allows one overrun more than {@code overruns}. */
  boolean isBelowLimit(int overruns) {
    return overruns < maxOverrun;
  }

  /** Returns whether the heap and the limit allow one overrun more than {@code overruns}. */
  boolean allowsOverrun(int overruns, long now) {
    return isBelowLimit(overruns) && heap.allowsOverrun(overruns, now);
  }

  void overran(int overruns, long now) {
    heap.overran(overruns, now);
  }
}
