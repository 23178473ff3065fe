package com.acme;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gmp.Scheduler;
import io.gmp.diag.DebugServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.concurrent.CountDownLatch;
import java.util.zip.GZIPInputStream;

/** Asks for each debug route with each of its parameters. The page's JSON may change. */
public final class Routes {
  private final URI server;

  private Routes(URI server) {
    this.server = server;
  }

  public static void main(String[] args) throws Exception {
    var end = new CountDownLatch(1);
    try (var scheduler = Scheduler.builder().maxProcs(2).build();
        var server = DebugServer.start(scheduler, 0)) {
      scheduler.spawn("waiter", () -> end.await());
      try {
        new Routes(server.uri()).askForAll();
      } finally {
        end.countDown();
      }
    }
    System.out.println("ok");
  }

  private void askForAll() throws IOException {
    text("GET", "/", "<html");
    text("GET", "/debug/pprof/", "goroutine");
    pprof("/debug/pprof/goroutine");
    pprof("/debug/pprof/goroutine?debug=0");
    text("GET", "/debug/pprof/goroutine?debug=1", "goroutine");
    text("GET", "/debug/pprof/goroutine?debug=2", "waiter");
    for (String profile : new String[] {"profile?", "block?rate=1&", "mutex?fraction=1&"}) {
      pprof("/debug/pprof/" + profile + "seconds=0.05");
      ask("GET", "/debug/pprof/" + profile + "seconds=0.05&debug=1");
    }
    text("GET", "/debug/gmp/trace?seconds=0.05&megabytes=1", "\"ph\"");
    text("GET", "/debug/gmp/stats", "{");
    text("GET", "/debug/gmp/goroutines?q=waiter&groups=10&stacks=10", "{");
    text("POST", "/debug/gmp/leaks?groups=10", "{");
    ask("POST", "/debug/gmp/sampling?on=1");
    ask("POST", "/debug/gmp/sampling?on=0");
  }

  private void text(String method, String route, String expected) throws IOException {
    String body = new String(ask(method, route), UTF_8);
    if (!body.contains(expected)) {
      throw new AssertionError(route + " lacks " + expected + ": " + body);
    }
  }

  private void pprof(String route) throws IOException {
    if (new GZIPInputStream(new ByteArrayInputStream(ask("GET", route))).read() < 0) {
      throw new AssertionError(route + " is empty");
    }
  }

  private byte[] ask(String method, String route) throws IOException {
    var request = (HttpURLConnection) server.resolve(route).toURL().openConnection(Proxy.NO_PROXY);
    request.setRequestMethod(method);
    if (request.getResponseCode() != HttpURLConnection.HTTP_OK) {
      throw new AssertionError(method + " " + route + " answers " + request.getResponseCode());
    }
    try (var body = request.getInputStream()) {
      return body.readAllBytes();
    }
  }
}
