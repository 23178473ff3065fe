package io.gmp.bench.sched;

import io.gmp.Go;
import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.KotlinPeer;
import io.gmp.bench.harness.Work;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** A thousand tasks take turns. An operation is one yield. */
@OperationsPerInvocation(Gosched.TOTAL)
public class Gosched extends Work {
  private static final int TASKS = 1_000;
  private static final int YIELDS = 100;
  static final int TOTAL = TASKS * YIELDS;

  @Benchmark
  public long gmp() {
    return takeTurns(Contender.GMP, Go::gosched);
  }

  @Benchmark
  @SuppressWarnings("ThreadPriorityCheck") // On a virtual thread, this is the equivalent.
  public long virtualThreads() {
    return takeTurns(Contender.VIRTUAL_THREADS, Thread::yield);
  }

  @Benchmark
  public long go(GoPeer go) throws IOException {
    return check(TOTAL, go.call("sched", "gosched", TASKS, YIELDS));
  }

  @Benchmark
  public long kotlin() throws ReflectiveOperationException {
    return check(TOTAL, KotlinPeer.call("Sched", "gosched", TASKS, YIELDS));
  }

  private static long takeTurns(Contender contender, Runnable giveWay) {
    return check(TOTAL, contender.sum(1, () -> contender.sum(TASKS, () -> repeat(giveWay))));
  }

  private static long repeat(Runnable giveWay) {
    long made = 0;
    for (; made < YIELDS; made++) {
      giveWay.run();
    }
    return made;
  }
}
