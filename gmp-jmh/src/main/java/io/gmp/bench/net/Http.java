package io.gmp.bench.net;

import java.net.InetSocketAddress;

/** Answers keep-alive HTTP requests from wrk, which must be on the PATH. */
public class Http extends ServerExperiment {
  public Http() {
    super(Protocol.HTTP, 1);
  }

  @Override
  Load connect(InetSocketAddress server, int connections) {
    return new Wrk(server, connections);
  }
}
