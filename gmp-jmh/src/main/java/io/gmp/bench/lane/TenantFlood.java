package io.gmp.bench.lane;

import io.gmp.bench.harness.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.LongStream;

/**
 * Three tenants each send 150 requests a second of 1 ms. Then a fourth sends three times what the
 * server can take. The setting is how many requests of one tenant may compute at once.
 */
public class TenantFlood extends LaneExperiment {
  private static final int MODEST_TENANTS = 3;

  @Override
  protected List<String> settings() {
    return List.of("2", "1");
  }

  @Override
  List<Group> groups(Trial trial) {
    var tenant = new Group(100, Integer.parseInt(trial.setting()), 100, Group.UNLIMITED);
    return Collections.nCopies(MODEST_TENANTS + 1, tenant);
  }

  @Override
  void measure(int port, Trial trial) throws Exception {
    double capacity = capacity(trial) / MILLI;
    var modest = new ArrayList<Client>();
    for (int i = 0; i < MODEST_TENANTS; i++) {
      modest.add(new Client(port, i));
    }
    var flooder = new Client(port, MODEST_TENANTS);
    warmUp(flooder);
    Duration half = trial.duration().dividedBy(2);
    double calm = p99Millis(modest, half);
    Future<Client.Outcome> flood = flooder.load(3 * capacity, MILLI, half);
    trial.cost("others' 99th percentile", "ms", p99Millis(modest, half));
    trial.note("with no flood", "ms", calm);
    trial.rate("flood served", "1/s", flood.get().goodput(Duration.ofSeconds(1)));
  }

  private static double p99Millis(List<Client> tenants, Duration duration) throws Exception {
    LongStream.Builder all = LongStream.builder();
    for (var load : tenants.stream().map(tenant -> tenant.load(150, MILLI, duration)).toList()) {
      LongStream.of(load.get().latencies()).forEach(all);
    }
    return new Client.Outcome(all.build().sorted().toArray(), duration).p99Millis();
  }
}
