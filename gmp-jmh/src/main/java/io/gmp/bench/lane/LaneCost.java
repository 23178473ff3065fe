package io.gmp.bench.lane;

import io.gmp.Go;
import io.gmp.Lane;
import io.gmp.Task;
import io.gmp.bench.harness.Work;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The same goroutines on a scheduler with no lane, with 2 lanes, and with 1,000. */
public abstract class LaneCost extends Work {
  /** Starts a goroutine in one of the lanes. */
  interface Lanes {
    /** Any number will do for {@code lane}, since they wrap around. */
    Task<Long> async(int lane, Callable<Long> callable);
  }

  abstract long run(Lanes lanes) throws Exception;

  @Benchmark
  public long gmp() throws Exception {
    return run((_, callable) -> Go.async(callable));
  }

  @Benchmark
  public long twoLanes(Two state) throws Exception {
    return run(state.lanes);
  }

  @Benchmark
  public long thousandLanes(Thousand state) throws Exception {
    return run(state.lanes);
  }

  private static Lanes open(int count) {
    List<Lane> lanes =
        IntStream.range(0, count).mapToObj(i -> Go.scheduler().lane("lane " + i).build()).toList();
    return (lane, callable) -> lanes.get(lane % count).async(callable);
  }

  /** Two lanes. */
  @State(Scope.Benchmark)
  public static class Two {
    final Lanes lanes = open(2);
  }

  /** A thousand lanes. */
  @State(Scope.Benchmark)
  public static class Thousand {
    final Lanes lanes = open(1000);
  }
}
