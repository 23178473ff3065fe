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

  protected Simulator() {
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

  /** A safe point in a simulation only. An operation calls it after taking effect. */
  public static void choicePoint() {
    if (current() != null) {
      SafePoint.poll();
    }
  }

  /** Returns a seed for a generator. In a simulation, it follows from that one's seed. */
  public static long newSeed() {
    Simulator simulator = current();
    return simulator == null ? ThreadLocalRandom.current().nextLong() : simulator.nextSeed();
  }

  protected abstract long nextSeed();

  protected abstract long now();

  protected abstract Instant wallTime();

  /** Runs the whole simulation, on the engine's M, which holds the P. */
  protected abstract void drive();

  final void drive(M m) {
    m.acceptNextP();
    m.preempt = true;
    drive();
  }

  /** The mounted goroutine has reached a safe point. */
  protected abstract void safePoint(Stack stack);

  /**
   * Stands in for one park of a goroutine that cannot unmount, and so blocks the only M. Returns
   * false if the run cannot go on.
   */
  public abstract boolean waitMounted();

  /** Called by the M for a goroutine that has unmounted and is runnable. */
  protected abstract void requeue(G g, Stack.Requeue where);

  /** Called by any thread but the M, for a goroutine that it has woken. Must not wait. */
  protected abstract void wokenFromOutside(G g);

  // The steps that a simulator may have its M take.

  /** Takes a goroutine that has been spawned or woken from inside. */
  protected static @Nullable G pollRunnable(M m) {
    RunQueue queue = m.p.queue;
    G g = queue.poll();
    if (g == null) {
      g = queue.pollNext();
    }
    return g != null ? g : m.engine.global.poll(queue, 1, 1);
  }

  /** Undoes {@link #pollRunnable}. */
  protected static void giveBack(M m, G g) {
    m.p.queue.add(g);
  }

  protected static boolean hasOffer(M m) {
    return !m.engine.offers.isEmpty();
  }

  protected static @Nullable G takeOffer(M m) {
    return m.engine.offers.poll(m.p);
  }

  /** Runs {@code g} until it unmounts. */
  protected static void run(M m, G g) {
    m.runOne(g);
  }
}
