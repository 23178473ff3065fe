package io.gmp.bench.sched;

import io.gmp.Go;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** From spawn to finish, for tasks that do next to nothing. */
@OperationsPerInvocation(SpawnBatch.TASKS)
public class SpawnBatch extends SpawnedBatch {
  static final int TASKS = 10_000;

  private final Queue<Runnable> queue = new ArrayDeque<>();

  public SpawnBatch() {
    super(TASKS, 0);
  }

  @Benchmark
  public long gmpOldestFirst() throws InterruptedException, ExecutionException {
    return batch.spawnAndJoin(false);
  }

  @Benchmark
  public long gmpWaitGroup() throws InterruptedException, ExecutionException {
    return batch.spawnInGroup();
  }

  @Benchmark
  public long gmpExecutor(ExecutorState state) throws InterruptedException {
    return batch.spawnInside(state.contender);
  }

  /** Only the JVM that needs it starts gmp. */
  @State(Scope.Benchmark)
  public static class ExecutorState {
    final Contender contender = Contender.of(Go.scheduler().newExecutor());
  }

  /** The floor: one thread wraps each task in an object, queues it, and then runs them all. */
  @Benchmark
  public long bareQueue() {
    return batch.runThrough(queue);
  }
}
