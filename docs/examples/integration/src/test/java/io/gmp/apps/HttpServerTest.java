package io.gmp.apps;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

class HttpServerTest extends ServerContract {
  @Override
  Running start(Service service) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral(HOST), 0), 1024);
    server.setExecutor(scheduler.newExecutor());
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] answer = service.serve(exchange.getRequestBody());
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
          }
        });
    server.start();
    return new Running(server.getAddress().getPort(), () -> server.stop(0));
  }
}
