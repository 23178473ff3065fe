package io.gmp.internal.sched;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.Padded;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Hands out ids, and counts spawns and finishes, for one P or one inbox. One thread at a time
 * writes it. The counts only grow, so reading all finishes and then all spawns never gives too few.
 */
final class Ledger extends Padded {
  private static final int ID_BATCH = 1024;
  private static final VarHandle SPAWNED =
      Fields.handle(MethodHandles.lookup(), "spawned", long.class);
  private static final VarHandle FINISHED =
      Fields.handle(MethodHandles.lookup(), "finished", long.class);

  private long spawned;
  private long finished;
  private long idBase;

  void admit(G g, AtomicLong ids) {
    long count = spawned;
    long offset = count & (ID_BATCH - 1);
    if (offset == 0) {
      idBase = ids.getAndAdd(ID_BATCH);
    }
    g.id = idBase + offset;
    SPAWNED.setRelease(this, count + 1);
  }

  void countFinish() {
    FINISHED.setRelease(this, finished + 1);
  }

  long spawned() {
    return (long) SPAWNED.getVolatile(this);
  }

  long finished() {
    return (long) FINISHED.getVolatile(this);
  }
}
