package io.gmp.internal.sched;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Signs that the real world has reached into a {@link SimulatedEngine}, which no seed could replay.
 * The public methods are for that engine's M.
 */
public final class Intrusions {
  /** A goroutine that another thread has made runnable; {@code waker} is null if unknown. */
  public record OutsideWake(G g, @Nullable Thread waker) {}

  private final Engine engine;
  private final Thread mainThread;
  private final Queue<OutsideWake> outsideWakes = new ConcurrentLinkedQueue<>();

  Intrusions(Engine engine, Thread mainThread) {
    this.engine = engine;
    this.mainThread = mainThread;
  }

  /** Any thread. */
  void addOutsideWake(G g, @Nullable Thread waker) {
    outsideWakes.add(new OutsideWake(g, waker));
  }

  /** Takes the oldest wake-up from outside, waiting up to about that long for one. */
  public @Nullable OutsideWake pollOutsideWake(long nanos) {
    if (nanos > 0) {
      long deadline = Clock.realNow() + nanos;
      while (outsideWakes.isEmpty() && Clock.realNow() < deadline) {
        Thread.interrupted();
        LockSupport.parkNanos(this, deadline - Clock.realNow());
      }
    }
    return outsideWakes.poll();
  }

  /** Returns whether another thread has spawned a goroutine here. */
  public boolean hadOutsideSpawn() {
    for (Inbox inbox : engine.global.inboxes()) {
      if (inbox.ledger.spawned() != 0) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether a goroutine has waited for a real socket of {@code io.gmp.net}. */
  public boolean waitsForNetwork() {
    return engine.netpoll.hasWaiters();
  }

  /** Returns whether the JVM has made threads other than our goroutines' since the start. */
  public boolean strangersWereBorn() {
    long born = Thread.ofVirtual().unstarted(() -> {}).threadId() - mainThread.threadId() - 1;
    // The M was born after main, and stands in for it.
    return born > engine.procs[0].ledger.spawned();
  }
}
