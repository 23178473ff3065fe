package io.gmp.bench.server;

import io.gmp.bench.harness.Trial;
import io.gmp.bench.net.Wrk;
import io.gmp.bench.preempt.CodeCopy;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.function.LongUnaryOperator;
import workloads.Scrambler;

/**
 * The latency of a fast endpoint while a CPU-heavy one is saturated. The heavy one has no safe
 * point unless it is woven. The setting is its number of connections.
 */
public class JettyBesideHeavy extends JettyExperiment {
  private static final int FAST_CONNECTIONS = 32;
  private static final Duration FAST_PAUSE = Duration.ofMillis(100);
  private static final Duration RAMP = Duration.ofSeconds(1);

  private LongUnaryOperator scrambler = new Scrambler();

  @Override
  protected List<String> settings() {
    return List.of("4", "16", "200");
  }

  public void gmpWoven(Trial trial) throws Exception {
    try (var code = new CodeCopy(Scrambler.class).weave()) {
      scrambler = code.newWorkload();
      gmp(trial);
    }
  }

  @Override
  String answer(String path) {
    return path.equals("/heavy") ? Long.toString(scrambler.applyAsLong(path.hashCode())) : HELLO;
  }

  @Override
  void measure(URI root, Trial trial) throws Exception {
    URI fast = root.resolve("fast");
    URI heavy = root.resolve("heavy");
    check(fast);
    check(heavy);
    Wrk.saturate(fast, FAST_CONNECTIONS, WARM_UP.dividedBy(2)).await();

    int connections = Integer.parseInt(trial.setting());
    Wrk load = Wrk.saturate(heavy, connections, trial.duration().plus(RAMP));
    Thread.sleep(RAMP);
    Wrk.Result probe =
        Wrk.trickle(fast, FAST_CONNECTIONS, trial.duration(), FAST_PAUSE).awaitEvenIfStarved();
    trial.cost("fast median", "ms", probe.medianMillis());
    trial.cost("fast 99th percentile", "ms", probe.p99Millis());
    trial.note("fast", "requests", (double) probe.requests());
    trial.rate("heavy", "1/s", load.awaitEvenIfStarved().perSecond());
  }
}
