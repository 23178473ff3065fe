package io.gmp.bench.net;

import java.io.IOException;
import java.net.InetSocketAddress;

/** Echoes 64-byte messages. */
public class Echo extends ServerExperiment {
  public Echo() {
    super(Protocol.ECHO, 4);
  }

  @Override
  Load connect(InetSocketAddress server, int connections) throws IOException {
    return new EchoClient(server, connections);
  }
}
