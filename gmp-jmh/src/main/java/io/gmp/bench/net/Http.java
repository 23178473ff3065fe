package io.gmp.bench.net;

import java.net.InetSocketAddress;
import java.net.URI;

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
    return Wrk.load(uri, connections);
  }
}
