package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.internal.sched.Rest;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;

/** What the process holds between two rounds. */
record Footprint(long heapKilobytes, int threads, int descriptors) {
  // What comes and goes: loaded classes, spare Ms of the lasting scheduler, and the JDK's helpers.
  private static final int HEAP_SLACK_KILOBYTES = 16 << 10;
  private static final int THREAD_SLACK = 150;
  private static final int DESCRIPTOR_SLACK = 24;

  static Footprint measure() {
    Rest.retireFreeStacks(Round.LASTING); // Their bound alone is more than the slack.
    System.gc();
    Thread[] threads = new Thread[2 * Thread.activeCount() + 16];
    int count = Thread.currentThread().getThreadGroup().getParent().enumerate(threads);
    List<String> ofClosedSchedulers =
        Arrays.stream(threads, 0, count)
            .map(Thread::getName)
            .filter(name -> name.matches("(gmp\\d+|brief)-.*"))
            .toList();
    assertEquals(List.of(), ofClosedSchedulers);
    return new Footprint(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10,
        ManagementFactory.getThreadMXBean().getThreadCount(),
        new File("/proc/self/fd").list().length);
  }

  void assertCloseTo(Footprint first) {
    assertTrue(
        heapKilobytes <= first.heapKilobytes + HEAP_SLACK_KILOBYTES
            && threads <= first.threads + THREAD_SLACK
            && descriptors <= first.descriptors + DESCRIPTOR_SLACK,
        () -> "grew from " + first + " to " + this);
  }
}
