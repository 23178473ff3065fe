package io.gmp.bench.lane;

import io.gmp.bench.sched.Batch;
import io.gmp.bench.sched.Contender;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** From spawn to finish, inside one of the lanes. */
@OperationsPerInvocation(LaneSpawn.TASKS)
public class LaneSpawn extends LaneCost {
  static final int TASKS = 10_000;

  private final Batch batch = new Batch(TASKS, 0);

  @Override
  long run(Lanes lanes) throws Exception {
    return lanes.async(0, () -> batch.spawnInside(Contender.GMP)).get();
  }
}
