package io.gmp.sim;

import io.gmp.internal.jdk.FrozenThread;
import io.gmp.internal.sched.G;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code synchronized} from disturbing a run. The JVM wakes a goroutine that waits for a
 * monitor from a thread of its own, at no particular time, so nothing is chosen while one waits:
 *
 * <ul>
 *   <li>If no goroutine holds the monitor, the run stands still until the waiter is woken, and the
 *       waiter goes on. So contention with the rest of the JVM leaves no trace.
 *   <li>If its holder is runnable, only the holder runs, until it lets go.
 *   <li>If its holder is blocked too, the run cannot go on.
 * </ul>
 */
final class Monitors {
  private static final class Contender {
    final G g;

    /** Null if an outside thread let go before we could look. */
    final @Nullable Object monitor;

    @Nullable G holder;
    boolean woken;

    Contender(G g, @Nullable Object monitor) {
      this.g = g;
      this.monitor = monitor;
    }
  }

  private final SimulatedGoroutines goroutines;
  private final Chooser chooser;
  private final List<Contender> contenders = new ArrayList<>();

  Monitors(SimulatedGoroutines goroutines, Chooser chooser) {
    this.goroutines = goroutines;
    this.chooser = chooser;
  }

  boolean isContended() {
    return !contenders.isEmpty();
  }

  /** Notes that {@code g} has stopped to wait for a monitor. */
  void add(G g, @Nullable Object monitor) {
    contenders.add(new Contender(g, monitor));
  }

  /** Notes a wake-up from outside; returns false if {@code g} was not waiting for a monitor. */
  boolean released(G g) {
    for (Contender contender : contenders) {
      if (contender.g.equals(g)) {
        contender.woken = true;
        return true;
      }
    }
    return false;
  }

  /** Finds the holder of each monitor. Called after every step while there is contention. */
  void findHolders() {
    for (Contender contender : contenders) {
      if (contender.monitor != null) {
        contender.holder = holderOf(contender.monitor, contender.holder);
      }
    }
  }

  private @Nullable G holderOf(Object monitor, @Nullable G likely) {
    if (likely != null && !likely.isDead() && holds(likely, monitor)) {
      return likely;
    }
    return goroutines.started().stream().filter(g -> holds(g, monitor)).findFirst().orElse(null);
  }

  private static boolean holds(G g, Object monitor) {
    return FrozenThread.of(SimulatedGoroutines.threadOf(g)).holds(monitor);
  }

  /**
   * Returns whether no goroutine holds a monitor, but the JVM has not yet woken a waiter for it.
   */
  boolean awaitsRelease() {
    Contender first = firstUnheld();
    return first != null && nextOwnerOf(first) == null;
  }

  /** Returns the waiter that the JVM has woken for a free monitor, if any. It must run next. */
  @Nullable G takeNextOwner() {
    Contender first = firstUnheld();
    Contender nextOwner = first == null ? null : nextOwnerOf(first);
    if (nextOwner != null) {
      contenders.remove(nextOwner);
      chooser.endRunning();
      return nextOwner.g;
    }
    return null;
  }

  /** Returns a runnable holder, which must run next, or null if every holder is blocked. */
  @Nullable G takeHolder() {
    for (Contender contender : contenders) {
      if (contender.holder != null && chooser.take(contender.holder)) {
        return contender.holder;
      }
    }
    return null;
  }

  private @Nullable Contender firstUnheld() {
    return contenders.stream().filter(each -> each.holder == null).findFirst().orElse(null);
  }

  /** The JVM wakes one of a monitor's waiters, and the others only after that one has run. */
  @SuppressWarnings("ReferenceEquality")
  private @Nullable Contender nextOwnerOf(Contender first) {
    return contenders.stream()
        .filter(each -> each.woken && each.monitor == first.monitor)
        .findFirst()
        .orElse(null);
  }

  Problem blockedHolderProblem() {
    Contender last = contenders.getLast();
    boolean cycle = contenders.stream().anyMatch(each -> each.g.equals(last.holder));
    return Problem.contendedMonitor(last.g, last.monitor, last.holder, cycle);
  }
}
