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
 * quick to run one that wakes. So while no P is moving, goroutines woken from outside or by sysmon
 * join the global queue's woken list, and the standby M runs them without a P. If one of them
 * computes for a slice it counts as an overrun, and another M stands by. Ps take from that list
 * too, so nothing depends on the standby M.
 */
public final class Standby {
  private final GlobalQueue global;
  private final Idle idle;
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
    idle = engine.idle;
    threads = engine.threads;
    goroutines = engine.goroutines;
    sliceNanos = engine.config.timeSliceNanos();
  }

  /** Queues a woken goroutine if no P is moving; returns whether it did. */
  boolean offer(G g) {
    if (!open) {
      return false;
    }
    global.addWoken(g);
    LockSupport.unpark(holder.get());
    idle.wakeP();
    return true;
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
      G g = global.pollWoken();
      if (g != null) {
        m.preempt = false;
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
    } else if (m != null && !wanted && busySince == NEVER && holder.compareAndSet(m, null)) {
      m.preempt = true; // In case it has just taken a goroutine.
      LockSupport.unpark(m);
    }
  }

  /** Sysmon only. Dismisses a standby M whose goroutine has used up a slice, and returns it. */
  public @Nullable M dismissIfOverrunning(long now) {
    M m = holder.get();
    return m != null && now - busySince >= sliceNanos && holder.compareAndSet(m, null) ? m : null;
  }

  boolean isVacant() {
    return holder.get() == null;
  }
}
