package io.gmp.bench.sched;

import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.Contender.Latch;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;

/** What it cost to park many tasks at one gate and then to wake them all. */
public record Crowd(int size, long parkNanos, long wakeNanos, long bytes) {
  /** On the JVM. Memory is the growth of the live heap, where parked stacks are kept. */
  public static Crowd measure(Contender contender, int size) throws InterruptedException {
    Latch arrived = contender.latch(size);
    Latch gate = contender.latch(1);
    Latch finished = contender.latch(size);
    var woken = new AtomicLong();
    Runnable member =
        () -> {
          arrived.countDown();
          gate.join();
          woken.incrementAndGet();
          finished.countDown();
        };

    long before = liveHeap();
    long parkStart = System.nanoTime();
    contender.start(
        () -> {
          for (int i = 0; i < size; i++) {
            contender.start(member);
          }
        });
    arrived.await();
    long parkNanos = System.nanoTime() - parkStart;
    long bytes = liveHeap() - before;

    long wakeStart = System.nanoTime();
    contender.start(gate::countDown);
    finished.await();
    long wakeNanos = System.nanoTime() - wakeStart;
    Work.check(size, woken.get());
    return new Crowd(size, parkNanos, wakeNanos, bytes);
  }

  /** In Go. Memory is the growth of the live heap and the stacks. */
  static Crowd measure(GoPeer go, int size) throws IOException {
    long before = go.call("sched", "memory");
    long parkStart = System.nanoTime();
    go.call("sched", "park", size);
    long parkNanos = System.nanoTime() - parkStart;
    long bytes = go.call("sched", "memory") - before;

    long wakeStart = System.nanoTime();
    Work.check(size, go.call("sched", "wake"));
    return new Crowd(size, parkNanos, System.nanoTime() - wakeStart, bytes);
  }

  public double bytesEach() {
    return (double) bytes / size;
  }

  /** The time to park and to wake, without the pause in which memory was measured. */
  public double millis() {
    return (parkNanos + wakeNanos) / 1e6;
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
