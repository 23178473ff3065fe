package io.gmp.apps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Task;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The JDK's client and server, and the futures between them, share one P. */
class HttpClientTest {
  private static final int CALLS = 200;

  private final Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
  private final ExecutorService executor = scheduler.newExecutor();
  private final HttpClient client = HttpClient.newBuilder().executor(executor).build();
  private final CountDownLatch ignored = new CountDownLatch(1);
  private HttpServer server;

  @BeforeEach
  void startServer() throws IOException {
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.ofLiteral(ServerContract.HOST), 0), 1024);
    server.setExecutor(executor);
    server.createContext("/double", HttpClientTest::doubleTheQuery);
    server.createContext("/never", _ -> ignored.countDown());
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
    client.close();
    scheduler.close();
  }

  @Test
  void goroutinesBlockInSend() throws InterruptedException {
    var calls = IntStream.range(0, CALLS).mapToObj(this::sendInGoroutine).toList();
    for (int i = 0; i < CALLS; i++) {
      assertEquals(String.valueOf(2 * i), calls.get(i).await());
    }
  }

  @Test
  void everyStageOfAChainIsAGoroutine() {
    Executor later = CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS, executor);
    CompletableFuture<Integer> sum = CompletableFuture.completedFuture(0);
    for (int i = 0; i < CALLS; i++) {
      int n = i;
      CompletableFuture<Integer> quadruple =
          CompletableFuture.supplyAsync(() -> here(n), later)
              .thenComposeAsync(once -> doubled(here(once)), executor)
              .thenApplyAsync(twice -> doubled(here(twice)).join(), executor);
      sum = sum.thenCombineAsync(quadruple, (a, b) -> here(a + b), executor);
    }
    assertEquals(4 * IntStream.range(0, CALLS).sum(), sum.join());
  }

  @Test
  void aTimeoutFailsTheChain() {
    HttpRequest request = request("/never").timeout(Duration.ofMillis(50)).build();
    CompletableFuture<String> chain =
        client
            .sendAsync(request, BodyHandlers.ofString())
            .thenApplyAsync(HttpResponse::body, executor);
    Throwable failure = assertThrows(CompletionException.class, chain::join).getCause();
    assertInstanceOf(HttpTimeoutException.class, failure);
  }

  @Test
  void cancellingEndsASendAndSparesTheClient() throws InterruptedException {
    var outcome = new CompletableFuture<Object>();
    Goroutine caller =
        scheduler.spawn(
            () -> {
              try {
                outcome.complete(client.send(request("/never").build(), BodyHandlers.discarding()));
              } catch (InterruptedException | IOException e) {
                outcome.complete(e);
              }
            });
    ignored.await();
    caller.cancel();
    assertInstanceOf(InterruptedException.class, outcome.join());
    assertEquals("42", sendInGoroutine(21).await());
  }

  private Task<String> sendInGoroutine(int n) {
    HttpRequest request = request("/double?" + n).build();
    return scheduler.async(() -> client.send(request, BodyHandlers.ofString()).body());
  }

  private CompletableFuture<Integer> doubled(int n) {
    return client
        .sendAsync(request("/double?" + n).build(), BodyHandlers.ofString())
        .thenApply(response -> Integer.valueOf(response.body()));
  }

  private int here(int value) {
    assertEquals(scheduler, Go.scheduler());
    return value;
  }

  private HttpRequest.Builder request(String target) {
    int port = server.getAddress().getPort();
    return HttpRequest.newBuilder(
        URI.create("http://" + ServerContract.HOST + ":" + port + target));
  }

  private static void doubleTheQuery(HttpExchange exchange) throws IOException {
    try (exchange) {
      int n = Integer.parseInt(exchange.getRequestURI().getQuery());
      byte[] body = String.valueOf(2 * n).getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
