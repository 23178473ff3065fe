package io.gmp.diag;

import io.gmp.Scheduler;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.OptionalModule;
import io.gmp.internal.inspect.web.Routes;
import io.gmp.internal.inspect.web.WebServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;

/**
 * Serves a live page about a scheduler, and Go's {@code /debug/pprof/} routes, like {@code
 * net/http/pprof}. It has daemon threads of its own, so it answers while every P is stuck.
 *
 * <p>It listens on loopback and refuses requests that other web sites make through a browser, but
 * asks for no password: any process on the machine can read stacks and start a garbage collection.
 *
 * {@snippet :
 * DebugServer server = DebugServer.start(Go.scheduler(), 6060);
 * System.out.println("Open " + server.uri());
 * }
 */
public final class DebugServer implements AutoCloseable {
  private final WebServer server;

  private DebugServer(WebServer server) {
    this.server = server;
  }

  /**
   * Starts a server. It costs the scheduler nothing between requests, and outlives it until closed.
   *
   * @param scheduler the one to show
   * @param port on the loopback address, or 0 for any that is free
   * @return the running server
   * @throws IOException if the port cannot be bound
   * @throws IllegalArgumentException if the port is not from 0 to 65535
   * @throws IllegalStateException if the JVM runs without the module {@code jdk.httpserver}
   */
  public static DebugServer start(Scheduler scheduler, int port) throws IOException {
    Inspector inspector = Diagnostics.of(scheduler).inspector;
    OptionalModule.require("jdk.httpserver", "DebugServer");

    return new DebugServer(new WebServer(new Routes(inspector), port, inspector.name()));
  }

  /** {@return the loopback address and port that it listens on} */
  public InetSocketAddress address() {
    return server.address();
  }

  /** {@return the address of the page} */
  public URI uri() {
    return URI.create("http://localhost:" + address().getPort() + "/");
  }

  /**
   * Stops listening, ends the profiles and traces that requests are recording, and waits for that.
   * A second call does nothing.
   */
  @Override
  public void close() {
    server.close();
  }
}
