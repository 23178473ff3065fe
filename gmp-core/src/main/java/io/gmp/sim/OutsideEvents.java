package io.gmp.sim;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Records what other threads have done to a {@link SimulatedEngine}, which no seed could replay.
 * Unless it says otherwise, a method is for that engine's M.
 */
final class OutsideEvents {
  /** A goroutine that another thread has made runnable; {@code waker} is null if unknown. */
  record OutsideWake(G g, @Nullable Thread waker) {}

  private final Engine engine;
  private final Thread mainThread;
  private final Queue<OutsideWake> outsideWakes = new ConcurrentLinkedQueue<>();

  OutsideEvents(Engine engine, Thread mainThread) {
    this.engine = engine;
    this.mainThread = mainThread;
  }

  /** Any thread. */
  void addOutsideWake(G g, @Nullable Thread waker) {
    outsideWakes.add(new OutsideWake(g, waker));
  }

  /** Takes the oldest wake-up from outside, waiting up to about that long for one. */
  @Nullable OutsideWake pollOutsideWake(long nanos) {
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
  boolean hadOutsideSpawn() {
    return engine.goroutines().spawnedWithoutP() != 0;
  }

  /** Returns whether a goroutine has waited for a real socket of {@code io.gmp.net}. */
  boolean waitsForNetwork() {
    return engine.netpoll().hasWaiters();
  }

  /** Returns whether the JVM has made threads other than our goroutines' since the start. */
  boolean otherThreadsWereCreated() {
    long created = Thread.ofVirtual().unstarted(() -> {}).threadId() - mainThread.threadId() - 1;
    // The spawns include main, whose own id is not counted. The M's id makes up for that.
    return created > engine.procs().inUse()[0].spawns();
  }
}
