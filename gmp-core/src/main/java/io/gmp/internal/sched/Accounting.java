package io.gmp.internal.sched;

import io.gmp.internal.concurrent.CompiledFlag;
import io.gmp.internal.concurrent.Fields;
import java.lang.invoke.MethodHandles;
import java.util.function.ObjLongConsumer;

/**
 * Whether an engine accounts for its goroutines' running time, which each M's {@link Meter} then
 * does. A hot path asks {@link #armed} first, which compiles to nothing until some engine does.
 */
public final class Accounting {
  private static final CompiledFlag ARMED = new CompiledFlag();

  private volatile boolean on;

  Accounting() {}

  /** Returns whether any engine has turned accounting on. */
  static boolean armed() {
    return ARMED.isOn();
  }

  /** Any thread, at any time. A goroutine that is running counts from its next switch. */
  public void turnOn() {
    // Runtime code must not be the first to use them.
    Fields.initialize(MethodHandles.lookup(), Extras.class, Meter.class);
    new Meter(this, null)
        .setBlocked(true); // Linking its CAS needs memory, which a retake may lack.
    ARMED.set(true);
    on = true;
  }

  public boolean isOn() {
    return on;
  }

  /** Gives a goroutine that is about to be spawned an empty account, if accounting is on. */
  void open(G g) {
    if (on) {
      g.ensureExtras().meter = Meter.NEVER_RAN;
    }
  }

  /** Any thread, racily. Reports running time on {@code m} that no lane has been charged for. */
  public static void forEachUncharged(M m, ObjLongConsumer<LaneState> action) {
    m.meter.forEachUncharged(m.goroutine(), action);
  }

  /** Any thread. Returns {@code g}'s running time in nanoseconds, or -1 if it has no account. */
  public static long runningTime(G g) {
    Stack stack = g.stack;
    Extras extras = g.extras();
    if (extras != null && extras.meter != null) {
      return Meter.read(extras);
    }
    return stack != null && stack.engine.accounting.on ? 0 : -1;
  }
}
