package io.gmp.bench.sched;

import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.KotlinPeer;
import io.gmp.bench.harness.Work;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RecursiveAction;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** A tree in which every node is a task that spawns its children and waits for them. */
@OperationsPerInvocation(SpawnTree.NODES)
public class SpawnTree extends Work {
  static final int NODES = 11_111;
  private static final int DEPTH = 4;
  private static final int FAN_OUT = 10;

  @Benchmark
  public long gmp() {
    return count(Contender.GMP);
  }

  @Benchmark
  public long virtualThreads() {
    return count(Contender.VIRTUAL_THREADS);
  }

  /** A join runs the children on the parent's stack, so this peer never switches. */
  @Benchmark
  public long forkJoin(PoolState state) throws InterruptedException, ExecutionException {
    var root = new Node(DEPTH);
    state.pool.submit(root).get();
    return check(NODES, root.nodes);
  }

  @Benchmark
  public long go(GoPeer go) throws IOException {
    return check(NODES, go.call("sched", "tree", DEPTH, FAN_OUT));
  }

  @Benchmark
  public long kotlin() throws ReflectiveOperationException {
    return check(NODES, KotlinPeer.call("Sched", "tree", DEPTH, FAN_OUT));
  }

  private static long count(Contender contender) {
    return check(NODES, contender.sum(1, () -> nodes(contender, DEPTH)));
  }

  private static long nodes(Contender contender, int depth) {
    return depth == 0 ? 1 : 1 + contender.sum(FAN_OUT, () -> nodes(contender, depth - 1));
  }

  @SuppressWarnings("serial")
  private static final class Node extends RecursiveAction {
    private final int depth;
    private long nodes = 1;

    Node(int depth) {
      this.depth = depth;
    }

    @Override
    protected void compute() {
      if (depth == 0) {
        return;
      }
      var children = new Node[FAN_OUT];
      for (int i = 0; i < FAN_OUT; i++) {
        children[i] = new Node(depth - 1);
      }
      invokeAll(children);
      for (Node child : children) {
        nodes += child.nodes;
      }
    }
  }
}
