package io.gmp.internal.inspect.web;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The JDK's HTTP server on loopback, on platform threads that depend on no scheduler. */
public final class WebServer {
  /** Enough that the page's charts go on beside slow requests, and those that wait to be. */
  private static final int THREADS = 4 * Places.COUNT;

  private static final long IDLE_SECONDS = 30;
  private static final int STREAMED = 0;
  private static final int NO_BODY = -1;

  private final Routes routes;
  private final HttpServer http;
  private final ThreadPoolExecutor threads;

  /** Starts serving, on threads named after {@code scheduler}. */
  public WebServer(Routes routes, int port, String scheduler) throws IOException {
    this.routes = routes;
    http = bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    threads =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform()
                .name(scheduler + "-debug-", 0)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .factory());
    threads.allowCoreThreadTimeOut(true);
    http.setExecutor(threads);
    http.createContext("/", exchange -> send(answer(exchange), exchange));
    // The server's own thread is a daemon only if a daemon starts it.
    CompletableFuture.runAsync(http::start, threads).join();
  }

  private static HttpServer bind(InetSocketAddress address) throws IOException {
    try {
      return HttpServer.create(address, 0);
    } catch (BindException e) {
      throw new BindException("DebugServer cannot listen on " + address + ": " + e.getMessage());
    }
  }

  private Reply answer(HttpExchange exchange) {
    try {
      String path = exchange.getRequestURI().getPath();
      Origins.check(exchange.getRequestHeaders(), path);
      return routes.answer(
          exchange.getRequestMethod(), path, exchange.getRequestURI().getRawQuery());
    } catch (Refusal refusal) {
      return refusal.reply();
    } catch (InterruptedException e) {
      return Reply.error(Reply.UNAVAILABLE, "the server is closing");
    } catch (IOException | RuntimeException | Error e) {
      // The JDK's server would drop the connection, and the cause with it.
      return Reply.error(Reply.FAILED, e.toString());
    }
  }

  private static void send(Reply reply, HttpExchange exchange) throws IOException {
    try (Reply.Body body = reply.body()) {
      Headers headers = exchange.getResponseHeaders();
      reply.headers().forEach(headers::set);
      headers.set("Cache-Control", "no-store");
      headers.set("X-Content-Type-Options", "nosniff");
      if (exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(reply.status(), NO_BODY);
      } else {
        exchange.sendResponseHeaders(reply.status(), STREAMED);
        body.writeTo(exchange.getResponseBody());
      }
    }
    exchange.close(); // Not after a failure: half a body would look complete.
  }

  /** Returns the address that it is bound to. */
  public InetSocketAddress address() {
    return http.getAddress();
  }

  /** Closes every connection, interrupts the requests in progress and waits for them. */
  public synchronized void close() {
    if (!threads.isShutdown()) {
      http.stop(0);
      threads.shutdownNow();
      threads.close();
    }
  }
}
