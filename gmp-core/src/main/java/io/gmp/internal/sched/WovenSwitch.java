package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.concurrent.SpinLock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Turns woven safe points on and off, for all schedulers at once. Each change throws away the
 * compiled code of every woven method, so the switch stays on for seconds after the last hog.
 */
final class WovenSwitch {
  private static final long HOLD_NANOS = 5_000_000_000L;

  /** Null until woven code first runs, so that other programs pay nothing. */
  private static volatile @Nullable MutableCallSite site;

  /** When to turn off, or NEVER while off. */
  private static final AtomicLong OFF_AT = new AtomicLong(NEVER);

  /** Orders the changes. A goroutine never takes it, since sysmon does. */
  private static final SpinLock CHANGING = new SpinLock();

  private static final class Holder {
    static final MutableCallSite SITE =
        new MutableCallSite(MethodHandles.constant(boolean.class, false));
  }

  private WovenSwitch() {}

  static MutableCallSite site() {
    site = Holder.SITE;
    return Holder.SITE;
  }

  /** Sysmon only. */
  static void turnOn(long now) {
    if (site != null && OFF_AT.getAndSet(now + HOLD_NANOS) == NEVER) {
      apply();
    }
  }

  /** Sysmon only. Turns off if it is time, and returns when to call again. */
  static long turnOffIfDue(long now) {
    long offAt = OFF_AT.get();
    if (offAt <= now && OFF_AT.compareAndSet(offAt, NEVER)) {
      apply();
    }
    return OFF_AT.get();
  }

  private static void apply() {
    CHANGING.lock();
    try {
      Holder.SITE.setTarget(MethodHandles.constant(boolean.class, OFF_AT.get() != NEVER));
      MutableCallSite.syncAll(new MutableCallSite[] {Holder.SITE});
    } finally {
      CHANGING.unlock();
    }
  }
}
