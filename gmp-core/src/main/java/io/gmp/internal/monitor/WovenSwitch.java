package io.gmp.internal.monitor;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Turns woven safe points on and off, for all schedulers at once. Each change throws away the
 * compiled code of every woven method, so the switch stays on for seconds after the last hog.
 */
public final class WovenSwitch {
  private static final long HOLD_NANOS = 5_000_000_000L;

  /** When to turn off, or NEVER while off. */
  private static final AtomicLong OFF_AT = new AtomicLong(NEVER);

  /** Orders the changes. A goroutine never takes it, since sysmon does. */
  private static final SpinLock CHANGING = new SpinLock();

  /** How many simulations need the switch on. Under {@link #CHANGING}. */
  private static int holds;

  /** Whether the site calls the poll. Under {@link #CHANGING}. */
  private static boolean on;

  private WovenSwitch() {}

  private static MethodHandle poll() {
    try {
      return MethodHandles.lookup()
          .findStatic(SafePoint.class, "poll", MethodType.methodType(void.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("poll", e);
    }
  }

  /** Turns the switch on, or keeps it on for longer. A goroutine must not call this. */
  static void turnOn(long now) {
    if (WovenSite.exists() && OFF_AT.getAndSet(now + HOLD_NANOS) == NEVER) {
      try {
        apply(0);
      } catch (Error e) {
        OFF_AT.set(NEVER); // Out of memory, so the next call must try again.
        throw e;
      }
    }
  }

  /** Sysmon only. Turns off if it is time, and returns when to call again. */
  static long turnOffIfDue(long now) {
    long offAt = OFF_AT.get();
    if (offAt <= now && OFF_AT.compareAndSet(offAt, NEVER)) {
      apply(0);
    }
    return OFF_AT.get();
  }

  /** For a simulation's M. Keeps the switch on, even for code not yet linked, until released. */
  public static void hold() {
    WovenSite.get(); // Outside the spin lock, since it may wait.

    apply(1);
  }

  /** Undoes {@link #hold}. */
  public static void release() {
    turnOn(Clock.realNow()); // Another simulation usually follows soon.
    apply(-1);
  }

  private static void apply(int moreHolds) {
    CHANGING.lock();
    try {
      holds += moreHolds;
      boolean wanted = holds != 0 || OFF_AT.get() != NEVER;
      if (wanted != on) {
        MutableCallSite site = WovenSite.get();
        site.setTarget(wanted ? poll() : WovenSite.nothing());
        on = wanted;
        MutableCallSite.syncAll(new MutableCallSite[] {site});
      }
    } finally {
      CHANGING.unlock();
    }
  }
}
