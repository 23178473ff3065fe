package io.gmp.bench.parallel;

import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.bench.harness.Work;
import io.gmp.bench.sched.PoolState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Maps an ArrayList to a list in parallel, with the shapes of {@link ForEach}. */
public class MapList extends Work {
  /** Checking every result would take longer than mapping tiny elements does. */
  private static final int CHECK_STRIDE = 97;

  @Param({"tiny", "even", "skewed"})
  public String shape = "";

  private final List<Integer> rounds = new ArrayList<>();
  private long expected;

  @Setup
  public void prepare() {
    Arrays.stream(Load.rounds(shape)).forEach(rounds::add);
    expected = digest(rounds.stream().map(Load::hash).toList());
  }

  @Benchmark
  public long gmp() throws InterruptedException {
    return check(expected, digest(Go.scheduler().call(() -> Parallel.map(rounds, Load::hash))));
  }

  @Benchmark
  public long parallelStream(PoolState state) throws InterruptedException {
    return check(
        expected,
        digest(Pools.call(state, () -> rounds.parallelStream().map(Load::hash).toList())));
  }

  private static long digest(List<Integer> results) {
    long digest = results.size();
    for (int i = 0; i < results.size(); i += CHECK_STRIDE) {
      digest = digest * 31 + results.get(i);
    }
    return digest;
  }
}
