package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A loop that cannot be preempted loses its P. While such loops hold every P, a spare thread, the
 * standby M, runs woken goroutines.
 *
 * <p>Each overrun needs a new thread, and among busy threads the OS is slow to run a new one, yet
 * quick to run one that wakes. So while no P is moving, the standby M runs the global queue's woken
 * list without a P. If one of them computes for a slice it counts as an overrun, and another M
 * stands by. Ps take from that list too, so nothing depends on the standby M.
 *
 * <p>No goroutine escapes sysmon's watch when the M is dismissed. The M marks itself busy and then
 * reads the holder, before it takes one; sysmon clears the holder and then reads the mark.
 */
public final class Standby {
  private final GlobalQueue global;
  private final Lanes lanes;
  private final ThreadStarter threads;
  private final GoroutineCount goroutines;
  private final long sliceNanos;
  private final AtomicReference<@Nullable M> holder = new AtomicReference<>();

  /** Whether no P is moving. Written by sysmon. */
  private volatile boolean open;

  Standby(Engine engine) {
    global = engine.global;
    lanes = engine.lanes;
    threads = engine.threads;
    goroutines = engine.goroutines;
    sliceNanos = engine.config.timeSliceNanos();
  }

  /** Call after adding to the woken list. The standby M reads that list and then parks. */
  void wakeIfOpen() {
    if (open) {
      LockSupport.unpark(holder.get());
    }
  }

  /**
   * Returns whether a woken goroutine should join the default lane's list, whatever its own lane.
   */
  boolean mayRun(G g) {
    return open && !lanes.of(g).canBeHeldBack();
  }

  /** Makes {@code m} the standby M, or leaves none. */
  void assign(@Nullable M m) {
    if (m != null) {
      m.standbyBusySince = NEVER;
    }
    holder.set(m);
  }

  void resign(M m) {
    if (m.equals(holder.get())) {
      holder.compareAndSet(m, null);
    }
  }

  /** Waits for a goroutine for as long as {@code m} is the standby M; null once it is not. */
  @Nullable G await(M m) {
    while (m.equals(holder.get())) {
      if (goroutines.isTerminated()) {
        resign(m);
        break;
      }
      G g = poll(m);
      if (g != null) {
        m.preempt = lanes.of(g).canBeHeldBack(); // A monitor's next owner goes back to its lane.
        return g;
      }
      m.standbyBusySince = NEVER;
      Thread.interrupted();
      LockSupport.park(this);
    }
    return null;
  }

  /** Takes a woken goroutine, if no P is moving and {@code m} is still the standby M. */
  @Nullable G poll(M m) {
    if (!open || !global.hasWoken()) {
      return null;
    }
    m.standbyBusySince = Clock.now();
    return m.equals(holder.get()) ? global.pollWoken() : null;
  }

  /** Sysmon only, at each pass. Says whether the standby M should run goroutines. */
  public void setOpen(boolean value) {
    if (open != value) {
      open = value;
    }
    M m = holder.get();
    if (value && m == null) {
      threads.requestStandby();
    } else if (value && global.hasWoken()) {
      LockSupport.unpark(m);
    }
  }

  /**
   * Sysmon only. Returns the standby M if its goroutine has used up a slice, or if it has none and
   * is not {@code wanted}.
   */
  public @Nullable M dueToLeave(long now, boolean wanted) {
    M m = holder.get();
    if (m == null) {
      return null;
    }
    long since = m.standbyBusySince;
    return (since == NEVER ? !wanted : now - since >= sliceNanos) ? m : null;
  }

  /** Sysmon only. If {@code m} has a goroutine and no P, it becomes an overrun. */
  public void dismiss(M m) {
    if (holder.compareAndSet(m, null)) {
      if (m.standbyBusySince != NEVER) {
        m.changeLoss(null, M.Loss.OVERRUN);
      }
      LockSupport.unpark(m); // If it has gone idle meanwhile, it clears the mark.
    }
  }

  boolean isVacant() {
    return holder.get() == null;
  }
}
