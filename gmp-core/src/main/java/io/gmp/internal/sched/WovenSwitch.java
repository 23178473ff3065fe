package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Turns woven safe points on and off, for all schedulers at once. Each change throws away the
 * compiled code of every woven method, so the switch stays on for seconds after the last hog.
 */
final class WovenSwitch {
  private static final long HOLD_NANOS = 5_000_000_000L;

  /** Null until woven code first runs, so that other programs pay nothing. */
  private static final AtomicReference<@Nullable MutableCallSite> SITE = new AtomicReference<>();

  /** When to turn off, or NEVER while off. */
  private static final AtomicLong OFF_AT = new AtomicLong(NEVER);

  /** Orders the changes. A goroutine never takes it, since sysmon does. */
  private static final SpinLock CHANGING = new SpinLock();

  /** How many simulations need the switch on. Under {@link #CHANGING}. */
  private static int holds;

  /** Whether the site calls the poll. Under {@link #CHANGING}. */
  private static boolean on;

  private WovenSwitch() {}

  private static MethodHandle nothing() {
    return MethodHandles.empty(MethodType.methodType(void.class));
  }

  private static MethodHandle poll() {
    try {
      return MethodHandles.lookup()
          .findStatic(Preemption.class, "poll", MethodType.methodType(void.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("poll", e);
    }
  }

  /** Not made by a class initialiser, which a stack overflow would leave broken for good. */
  static MutableCallSite site() {
    if (SITE.get() == null) {
      SITE.compareAndSet(null, new MutableCallSite(nothing()));
    }
    return requireNonNull(SITE.get());
  }

  /** Not for goroutines. */
  static void turnOn(long now) {
    if (SITE.get() != null && OFF_AT.getAndSet(now + HOLD_NANOS) == NEVER) {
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

  /** A simulation's M. Keeps the switch on, even for code not yet linked, until released. */
  static void hold() {
    apply(1);
  }

  static void release() {
    turnOn(Clock.realNow()); // The next simulation is seldom far behind.
    apply(-1);
  }

  private static void apply(int moreHolds) {
    CHANGING.lock();
    try {
      holds += moreHolds;
      boolean wanted = holds != 0 || OFF_AT.get() != NEVER;
      if (wanted != on) {
        site().setTarget(wanted ? poll() : nothing());
        on = wanted;
        MutableCallSite.syncAll(new MutableCallSite[] {site()});
      }
    } finally {
      CHANGING.unlock();
    }
  }
}
