package io.gmp.bench.sched;

import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** From spawn to finish, for tasks that do next to nothing. */
@OperationsPerInvocation(SpawnBatch.TASKS)
public class SpawnBatch extends SpawnedBatch {
  static final int TASKS = 10_000;

  public SpawnBatch() {
    super(TASKS, 0);
  }
}
