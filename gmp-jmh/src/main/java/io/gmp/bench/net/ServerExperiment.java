package io.gmp.bench.net;

import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Usage;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/**
 * Loads each server with the same client; the setting is the number of connections. With {@code
 * -jvmArgsAppend -Dsyscalls=true}, system calls are counted in the second half of the warm-up.
 */
public abstract class ServerExperiment extends Experiment {
  /** On 2 cores, the compiler takes a third of a loaded server's time for about four seconds. */
  private static final Duration HALF_WARM_UP = Duration.ofSeconds(2);

  private final Protocol protocol;
  private final int rounds;

  ServerExperiment(Protocol protocol, int rounds) {
    this.protocol = protocol;
    this.rounds = rounds;
  }

  abstract Load connect(InetSocketAddress server, int connections) throws IOException;

  @Override
  protected List<String> settings() {
    return List.of("1", "100", "5000");
  }

  public void gmp(Trial trial) throws Exception {
    measure(trial, Server.GMP);
  }

  public void virtualThreads(Trial trial) throws Exception {
    measure(trial, Server.VIRTUAL_THREADS);
  }

  public void netty(Trial trial) throws Exception {
    measure(trial, Server.NETTY);
  }

  public void selector(Trial trial) throws Exception {
    measure(trial, Server.SELECTOR);
  }

  public void go(Trial trial) throws Exception {
    measure(trial, GoPeer.command("net", protocol.name()));
  }

  private void measure(Trial trial, Server server) throws Exception {
    measure(trial, trial.java(Server.class, server.name(), protocol.name(), "" + trial.procs()));
  }

  private void measure(Trial trial, ProcessBuilder command) throws Exception {
    Process server = command.start();
    int port = Integer.parseInt(server.inputReader().readLine());
    var address = new InetSocketAddress(Server.ANY_PORT.getAddress(), port);
    Load load = connect(address, Integer.parseInt(trial.setting()));
    load.run(HALF_WARM_UP);
    if (SystemCalls.WANTED) {
      trial.cost("system calls", "a request", SystemCalls.perRequest(server, load, HALF_WARM_UP));
    } else {
      load.run(HALF_WARM_UP);
    }
    for (int i = 0; i < rounds; i++) {
      long cpuBefore = Usage.cpuNanos(server.toHandle());
      Load.Round round = load.run(trial.duration().multipliedBy(2).dividedBy(3L * rounds));
      double cpuMicros = (double) (Usage.cpuNanos(server.toHandle()) - cpuBefore) / 1e3;
      double requests = (double) round.requests();
      trial.rate("requests", "a ms", requests * 1e6 / (double) round.elapsed().toNanos());
      trial.cost("99th percentile", "us", round.percentile99Micros());
      trial.cost("server CPU", "us", cpuMicros / requests);
    }
  }
}
