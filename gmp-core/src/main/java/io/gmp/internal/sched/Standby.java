package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps woken goroutines on time while overruns hold up every P.
 *
 * <p>Each overrun needs a new thread, and among busy threads the OS is slow to run a new one, yet
 * quick to run one that wakes. So while no P is moving, goroutines woken from outside or by sysmon
 * join a list of their own, and one M that is kept parked for the purpose runs them without a P. If
 * one of them computes for a slice it counts as an overrun, and another M stands by. Ps take from
 * the list too, so nothing depends on that M.
 */
final class Standby {
  final SharedList woken = new SharedList();

  private final Engine engine;
  private final AtomicReference<@Nullable M> holder = new AtomicReference<>();

  /** Written by sysmon. */
  private volatile boolean open;

  /** When the holder took its goroutine, or NEVER while it has none. */
  private volatile long busySince = NEVER;

  Standby(Engine engine) {
    this.engine = engine;
  }

  /** Queues a woken goroutine if no P is moving; returns whether it did. */
  boolean offer(G g) {
    if (!open) {
      return false;
    }
    woken.add(g);
    LockSupport.unpark(holder.get());
    engine.idle.wakeP();
    return true;
  }

  /** Gives the post to an idle M; returns false if there is none. */
  boolean summonIdleM() {
    Idle idle = engine.idle;
    M m;
    idle.lock.lock();
    try {
      m = idle.unlistM();
      if (m == null) {
        return false;
      }
      appoint(m);
      m.summoned = true;
    } finally {
      idle.lock.unlock();
    }
    idle.wake(m);
    return true;
  }

  /** Gives the post to a new M, or to nobody if that could not start. */
  void appoint(@Nullable M m) {
    busySince = NEVER;
    holder.set(m);
  }

  void resign(M m) {
    if (m.equals(holder.get())) {
      holder.compareAndSet(m, null);
    }
  }

  /** Waits for a goroutine for as long as {@code m} holds the post; null once it does not. */
  @Nullable G await(M m) {
    while (m.equals(holder.get())) {
      busySince = NEVER;
      if (engine.shutdown.isTerminated()) {
        resign(m);
        break;
      }
      G g = woken.poll();
      if (g != null) {
        m.preempt = false;
        busySince = Clock.now();
        if (!m.equals(holder.get())) {
          m.preempt = true; // Dismissed just now: nobody would count this goroutine.
        }
        return g;
      }
      Thread.interrupted();
      LockSupport.park(this);
    }
    return null;
  }

  /** Sysmon only. An M is {@code wanted} while goroutines overrun and one more may. */
  void update(boolean wanted, boolean stuck) {
    if (open != (wanted && stuck)) {
      open = wanted && stuck;
    }
    M m = holder.get();
    if (m == null && open) {
      engine.threads.requestStandby();
    } else if (m != null && !wanted && busySince == NEVER && holder.compareAndSet(m, null)) {
      m.preempt = true; // In case it has just taken a goroutine.
      LockSupport.unpark(m);
    }
  }

  /** Sysmon only. Relieves a holder whose goroutine has used up a slice, and returns it. */
  @Nullable M relieveIfOverrunning(long now) {
    M m = holder.get();
    return m != null
            && now - busySince >= engine.config.timeSliceNanos()
            && holder.compareAndSet(m, null)
        ? m
        : null;
  }

  boolean isVacant() {
    return holder.get() == null;
  }
}
