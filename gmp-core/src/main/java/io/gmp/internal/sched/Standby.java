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
 */
public final class Standby {
  private final GlobalQueue global;

  private final ThreadStarter threads;
  private final GoroutineCount goroutines;
  private final long sliceNanos;
  private final AtomicReference<@Nullable M> holder = new AtomicReference<>();

  /** Whether no P is moving. Written by sysmon. */
  private volatile boolean open;

  /** When the standby M took its goroutine, or NEVER while it has none. */
  private volatile long busySince = NEVER;

  Standby(Engine engine) {
    global = engine.global;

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

  /** Makes {@code m} the standby M, or leaves none. */
  void assign(@Nullable M m) {
    busySince = NEVER;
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
      busySince = NEVER;
      if (goroutines.isTerminated()) {
        resign(m);
        break;
      }
      G g = open ? global.pollWoken() : null;
      if (g != null) {
        m.preempt = g.membership() != null; // A monitor's next owner must go back to its lane.
        busySince = Clock.now();
        if (!m.equals(holder.get())) {
          m.preempt = true; // Sysmon has just dismissed this M, and will not watch the goroutine.
        }
        return g;
      }
      Thread.interrupted();
      LockSupport.park(this);
    }
    return null;
  }

  /** Sysmon only. An M is {@code wanted} while goroutines overrun and one more may. */
  public void update(boolean wanted, boolean stuck) {
    if (open != (wanted && stuck)) {
      open = wanted && stuck;
    }
    M m = holder.get();
    if (m == null && open) {
      threads.requestStandby();
    } else if (open && global.hasWoken()) {
      LockSupport.unpark(m);
    } else if (m != null && !wanted && busySince == NEVER && holder.compareAndSet(m, null)) {
      m.preempt = true; // In case it has just taken a goroutine.
      LockSupport.unpark(m);
    }
  }

  /** Sysmon only. Returns the standby M if its goroutine has used up a slice. */
  public @Nullable M overrunning(long now) {
    M m = holder.get();
    return m != null && now - busySince >= sliceNanos ? m : null;
  }

  /** Sysmon only. Makes the standby M an overrun, unless it has a P by now. */
  public void dismissAsOverrun(M m) {
    if (holder.compareAndSet(m, null)) {
      m.changeLoss(null, M.Loss.OVERRUN);
      LockSupport.unpark(m); // If it has gone idle meanwhile, it clears the mark.
    }
  }

  boolean isVacant() {
    return holder.get() == null;
  }
}
