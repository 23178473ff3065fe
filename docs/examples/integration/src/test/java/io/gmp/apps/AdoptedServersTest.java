package io.gmp.apps;

import static io.gmp.apps.ServerContract.HOST;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.apps.ServerContract.Running;
import io.gmp.apps.ServerContract.Service;
import io.gmp.diag.Diagnostics;
import io.helidon.http.Method;
import io.helidon.webserver.WebServer;
import io.helidon.webserver.http.Handler;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.VirtualThreadPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;

/** Servers that make their own virtual threads, and are told nothing of gmp. */
class AdoptedServersTest {
  @Test
  void jettyAndHelidonServeFromGoroutines() throws Exception {
    String output = ChildJvm.run(List.of(), Program.class);
    assertLinesMatch(
        List.of("Jetty passed", "There is no Helidon logging .*", "Helidon passed"),
        output.lines().toList());
  }

  /** Adoption changes the whole JVM, so both servers share one of their own. */
  static final class Program {
    private Program() {}

    public static void main(String[] args) throws Exception {
      Go.adoptVirtualThreads();
      Logger.getLogger("").setLevel(Level.WARNING);

      ServerContract.check(Program::jetty, Go.scheduler());
      System.out.println("Jetty passed");
      ServerContract.check(Program::helidon, Go.scheduler());
      System.out.println("Helidon passed");
      assertTrue(
          Diagnostics.of(Go.scheduler()).stats().hooksJdkSockets() || !OS.LINUX.isCurrentOs());
    }

    private static Running jetty(Service service) throws Exception {
      var server = new Server(new VirtualThreadPool(1_000));
      return JettyTest.serve(server, service);
    }

    private static Running helidon(Service service) {
      Handler handler =
          (request, response) -> response.send(service.serve(request.content().inputStream()));
      WebServer server =
          WebServer.builder()
              .host(HOST)
              .routing(routes -> routes.route(Method.POST, "/", handler))
              .build()
              .start();
      return new Running(server.port(), server::stop);
    }
  }
}
