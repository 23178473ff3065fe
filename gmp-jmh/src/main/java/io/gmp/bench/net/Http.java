package io.gmp.bench.net;

import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/**
 * Answers keep-alive HTTP requests from wrk, which must be on the PATH and connects afresh for each
 * round.
 */
public class Http extends ServerExperiment {
  public Http() {
    super(Protocol.HTTP, 1);
  }

  @Override
  Load connect(InetSocketAddress server, int connections) {
    URI uri = URI.create("http://" + server.getAddress().getHostAddress() + ":" + server.getPort());
    return duration -> {
      Wrk.Result run = Wrk.saturate(uri, connections, duration).await();
      Duration elapsed = Duration.of(run.elapsedMicros(), ChronoUnit.MICROS);
      return new Load.Round(run.requests(), elapsed, (double) run.p99Micros());
    };
  }
}
