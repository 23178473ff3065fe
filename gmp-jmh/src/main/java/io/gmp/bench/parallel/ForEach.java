package io.gmp.bench.parallel;

import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.PoolState;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Fills an array in parallel. When skewed, 2 % of the indices hold 90 % of the work. */
public class ForEach extends Work {
  @Param({"tiny", "even", "skewed"})
  public String shape = "";

  private int[] rounds = {};
  private int[] expected = {};

  @Setup
  public void prepare() {
    rounds = Load.rounds(shape);
    expected = Arrays.stream(rounds).map(Load::hash).toArray();
  }

  @Benchmark
  public long gmp() throws InterruptedException {
    int[] out = new int[rounds.length];
    Go.scheduler().run(() -> Parallel.forEach(0, out.length, i -> out[i] = Load.hash(rounds[i])));
    return check(-1, Arrays.mismatch(expected, out));
  }

  @Benchmark
  public long parallelStream(PoolState state) throws InterruptedException {
    int[] out = new int[rounds.length];
    Pools.call(
        state,
        () -> {
          IntStream.range(0, out.length).parallel().forEach(i -> out[i] = Load.hash(rounds[i]));
          return out;
        });
    return check(-1, Arrays.mismatch(expected, out));
  }
}
