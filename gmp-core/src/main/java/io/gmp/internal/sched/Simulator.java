package io.gmp.internal.sched;

import io.gmp.internal.concurrent.CompiledFlag;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Where a simulation takes over from the engine: the clock and the choices.
 *
 * <p>A simulated engine has one P, one M that never gives it up, and no sysmon. The M's preempt
 * flag stays set, so every safe point is a choice point. Until a JVM's first simulation, compiled
 * code folds {@link #current} to null and {@link #choicePoint} to nothing.
 */
public abstract class Simulator {
  private static final CompiledFlag ANY_YET = new CompiledFlag();

  Simulator() {
    ANY_YET.set(true);
  }

  static boolean anyYet() {
    return ANY_YET.isOn();
  }

  /** Returns the simulator that the caller runs under, if any. */
  public static @Nullable Simulator current() {
    M m = anyYet() ? M.current() : null;
    return m == null ? null : m.engine.simulator;
  }

  /** A safe point in a simulation, and nothing elsewhere: for an operation's other side. */
  public static void choicePoint() {
    if (current() != null) {
      Preemption.poll();
    }
  }

  /** Returns a seed for a generator. In a simulation, it follows from that one's seed. */
  public static long newSeed() {
    Simulator simulator = current();
    return simulator == null ? ThreadLocalRandom.current().nextLong() : simulator.nextSeed();
  }

  abstract long nextSeed();

  abstract long now();

  abstract Instant wallTime();

  /** Replaces the life of the engine's M. */
  abstract void drive(M m);

  /** The mounted goroutine has reached a safe point. */
  abstract void safePoint(Stack stack);

  /** The M, for a goroutine that unmounted and is runnable. */
  abstract void requeue(G g, Stack.Requeue where);

  /** Any thread but the M, for a goroutine that it has woken. Never waits. */
  abstract void wokenFromOutside(G g);
}
