package io.gmp.bench.sched;

import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Tasks of about 10 microseconds: a second P should nearly double the speed. */
@OperationsPerInvocation(Scaling.TASKS)
public class Scaling extends SpawnedBatch {
  static final int TASKS = 2_000;
  private static final int STEPS = 5_000;

  public Scaling() {
    super(TASKS, STEPS);
  }
}
