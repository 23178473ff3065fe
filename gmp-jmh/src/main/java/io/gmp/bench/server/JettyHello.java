package io.gmp.bench.server;

import io.gmp.Go;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Usage;
import io.gmp.bench.net.Wrk;
import java.net.URI;
import java.util.List;

/** Hello world, as fast as wrk can ask. The setting is the number of connections. */
public class JettyHello extends JettyExperiment {
  private static final int ROUNDS = 3;

  @Override
  protected List<String> settings() {
    return List.of("64");
  }

  @Override
  protected List<Integer> procs() {
    return List.of(1, 2);
  }

  /** The source of {@link #virtualThreadPool}, after one line. */
  public void gmpAdopted(Trial trial) throws Exception {
    Go.adoptVirtualThreads();
    virtualThreadPool(trial);
  }

  @Override
  String answer(String path) {
    return HELLO;
  }

  @Override
  void measure(URI root, Trial trial) throws Exception {
    int connections = Integer.parseInt(trial.setting());
    check(root);
    Wrk.saturate(root, connections, WARM_UP).await();
    for (int round = 0; round < ROUNDS; round++) {
      long cpuBefore = Usage.cpuNanos(ProcessHandle.current());
      Wrk.Result run = Wrk.saturate(root, connections, trial.duration().dividedBy(ROUNDS)).await();
      long cpu = Usage.cpuNanos(ProcessHandle.current()) - cpuBefore;
      trial.rate("requests", "1/s", run.perSecond());
      trial.cost("99th percentile", "ms", run.p99Millis());
      trial.cost("server cpu", "us/request", cpu / 1e3 / run.requests());
    }
  }
}
