package io.gmp.bench.sched;

import java.util.ArrayDeque;
import java.util.Queue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** From spawn to finish, for tasks that do next to nothing. */
@OperationsPerInvocation(SpawnBatch.TASKS)
public class SpawnBatch extends SpawnedBatch {
  static final int TASKS = 10_000;

  private final Queue<Runnable> queue = new ArrayDeque<>();

  public SpawnBatch() {
    super(TASKS, 0);
  }

  /** The floor: one thread wraps each task in an object, queues it, and then runs them all. */
  @Benchmark
  public long bareQueue() {
    return batch.runThrough(queue);
  }
}
