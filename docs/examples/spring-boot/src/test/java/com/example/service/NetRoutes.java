package com.example.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gmp.Go;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A route that tests add to a copy of the service, to use gmp-netpoll from inside it. */
@RestController
class NetRoutes {
  @GetMapping("/socket")
  String throughASocket() throws IOException {
    var anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (Listener listener = Net.listen(anyPort);
        Conn client = Net.dial(listener.localAddress())) {
      Go.spawn(
          () -> {
            try (Conn server = listener.accept()) {
              Go.sleep(Duration.ofMillis(5)); // So that the client waits in the poller.
              server.output().write("sent".getBytes(UTF_8));
            }
          });
      return new String(client.input().readAllBytes(), UTF_8);
    }
  }
}
