package io.gmp.bench.sched;

import com.sun.management.ThreadMXBean;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.sched.Contender.Latch;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;

/** What a spawn that never blocks allocates beyond its lambda, which all spawns here share. */
public class SpawnFootprint extends SchedulerExperiment {
  private static final int BATCH = 10_000;
  private static final int BATCHES = 30;
  private static final int ROUNDS = 3;

  /** Objects are counted on the heap, dead or alive, so a round must fit without a collection. */
  @Override
  protected List<String> jvmFlags(String contender) {
    return List.of("-Xmn700m", "-XX:MaxHeapFreeRatio=100");
  }

  @Override
  void measure(Contender contender, Trial trial) throws InterruptedException, JMException {
    var threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    double spawns = BATCH * BATCHES;
    objectsOnHeap();
    spawnAll(contender);
    for (int round = 0; round < ROUNDS; round++) {
      System.gc();
      long collections = collections();
      long objects = objectsOnHeap();
      long bytes = threads.getTotalThreadAllocatedBytes();
      spawnAll(contender);
      trial.cost("allocated", "B/spawn", (threads.getTotalThreadAllocatedBytes() - bytes) / spawns);
      trial.cost("allocated", "objects/spawn", (objectsOnHeap() - objects) / spawns);
      if (collections() != collections) {
        throw new IllegalStateException("A collection removed objects before they were counted");
      }
    }
  }

  private static void spawnAll(Contender contender) throws InterruptedException {
    for (int batch = 0; batch < BATCHES; batch++) {
      Latch done = contender.latch(BATCH);
      Runnable task = done::countDown;
      contender.start(
          () -> {
            for (int i = 0; i < BATCH; i++) {
              contender.start(task);
            }
          });
      done.await();
    }
  }

  /** Reads the class histogram's last line: {@code Total OBJECTS BYTES}. */
  private static long objectsOnHeap() throws JMException {
    Object histogram =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[] {"-all"}},
                new String[] {String[].class.getName()});
    String total = histogram.toString().substring(histogram.toString().lastIndexOf("Total"));
    return Long.parseLong(total.split("\\s+", -1)[1]);
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }
}
