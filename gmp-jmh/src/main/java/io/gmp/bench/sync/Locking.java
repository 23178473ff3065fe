package io.gmp.bench.sync;

import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.KotlinPeer;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.Contender;
import io.gmp.sync.Mutex;
import java.io.IOException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Tasks share out a number of rounds of lock, increment and unlock, on one lock. */
@OperationsPerInvocation(Locking.ROUNDS)
public class Locking extends Work {
  static final int ROUNDS = 500_000;

  @Param({"1", "2", "100"})
  public int tasks;

  @Benchmark
  public long gmp() {
    return count(Contender.GMP, new Mutex());
  }

  @Benchmark
  public long virtualThreads() {
    return count(Contender.VIRTUAL_THREADS, new ReentrantLock());
  }

  @Benchmark
  public long go(GoPeer go) throws IOException {
    return check(ROUNDS, go.call("sync", "count", tasks, ROUNDS / tasks));
  }

  @Benchmark
  public long kotlin() throws ReflectiveOperationException {
    return check(ROUNDS, KotlinPeer.call("Sync", "count", tasks, ROUNDS / tasks));
  }

  private long count(Contender contender, Lock lock) {
    var counter = new long[1];
    int rounds = ROUNDS / tasks;
    contender.sum(1, () -> contender.sum(tasks, () -> increment(lock, counter, rounds)));
    return check(ROUNDS, counter[0]);
  }

  private static long increment(Lock lock, long[] counter, int rounds) {
    for (int i = 0; i < rounds; i++) {
      lock.lock();
      try {
        counter[0]++;
      } finally {
        lock.unlock();
      }
    }
    return rounds;
  }
}
