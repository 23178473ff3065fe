package io.gmp.bench.lane;

import io.gmp.bench.harness.Trial;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;

/**
 * Requests of 1 ms, at first as many as the cores can take and then three times that. A request may
 * wait for 50 ms, and its answer is of use for 100 ms.
 */
public class Shedding extends LaneExperiment {
  private static final Duration PATIENCE = Duration.ofMillis(100);

  @Override
  List<Group> groups(Trial trial) {
    return List.of(new Group(100, trial.procs(), 1000, 50));
  }

  @Override
  void measure(int port, Trial trial) throws Exception {
    double capacity = capacity(trial) / MILLI;
    var client = new Client(port, 0);
    warmUp(client);
    client.load(3 * capacity, MILLI, WARM_UP).get();
    Duration third = trial.duration().dividedBy(3);
    double peak = client.load(capacity, MILLI, third).get().goodput(PATIENCE);
    long heapBefore = liveHeap();
    Client.Outcome overload = client.load(3 * capacity, MILLI, trial.duration().minus(third)).get();
    trial.rate("goodput", "1/s", overload.goodput(PATIENCE));
    trial.note("of the peak", "%", 100 * overload.goodput(PATIENCE) / peak);
    trial.cost("99th percentile", "ms", overload.p99Millis());

    // The collection would spoil the latencies, so it has an overload of its own.
    Future<Client.Outcome> more = client.load(3 * capacity, MILLI, third);
    Thread.sleep(third.multipliedBy(3).dividedBy(4));
    trial.note("growth of the JVM's heap", "MB", (liveHeap() - heapBefore) / 1e6);
    more.get();
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
