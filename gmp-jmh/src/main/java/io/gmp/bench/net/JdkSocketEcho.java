package io.gmp.bench.net;

import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.net.Turns.Subject;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/**
 * One echo server on {@code java.net.Socket}, run on virtual threads, adopted, and through {@code
 * newExecutor()}. The setting is the number of connections.
 */
public class JdkSocketEcho extends Experiment {
  private static final int TURNS = 10;
  private static final Duration WARM_UP = Duration.ofSeconds(4);

  @Override
  protected List<String> settings() {
    return List.of("1", "100", "5000");
  }

  public void gmp(Trial trial) throws Exception {
    Turns.record(
        trial,
        TURNS,
        trial.duration().dividedBy(2 * TURNS),
        start(trial, "virtual threads", Server.VIRTUAL_THREADS),
        List.of(
            start(trial, "adopted", Server.GMP_ADOPTED),
            start(trial, "executor", Server.GMP_EXECUTOR)));
  }

  private static Subject start(Trial trial, String name, Server kind) throws Exception {
    Process server =
        trial.java(Server.class, kind.name(), Protocol.ECHO.name(), "" + trial.procs()).start();
    int port = Integer.parseInt(server.inputReader().readLine());
    var address = new InetSocketAddress(Server.ANY_PORT.getAddress(), port);
    Load load = new EchoClient(address, Integer.parseInt(trial.setting()));
    load.run(WARM_UP);
    return new Subject(name, server, load);
  }
}
