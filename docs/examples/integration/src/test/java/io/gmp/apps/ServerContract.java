package io.gmp.apps;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Go;
import io.gmp.Scheduler;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What any HTTP server must do when its requests run on a gmp executor. */
abstract class ServerContract {
  static final String HOST = "127.0.0.1";

  /** More than the 200 threads to which Jetty and Tomcat limit their own pools. */
  private static final int CROWD = 250;

  private final Queue<Throwable> panics = new ConcurrentLinkedQueue<>();
  final Scheduler scheduler =
      Scheduler.builder().maxProcs(2).onPanic((_, panic) -> panics.add(panic)).build();

  /** Answers a request, given its body. */
  interface Service {
    String answer(String body) throws InterruptedException;

    default byte[] serve(InputStream body) throws IOException {
      try {
        String text = new String(body.readAllBytes(), StandardCharsets.UTF_8);
        return answer(text).getBytes(StandardCharsets.UTF_8);
      } catch (InterruptedException e) {
        throw new IOException(e);
      }
    }
  }

  record Running(int port, AutoCloseable server) {}

  interface Starter {
    Running start(Service service) throws Exception;
  }

  /** Starts a server on a free port of {@link #HOST} that passes every POST to the service. */
  abstract Running start(Service service) throws Exception;

  @AfterEach
  void nothingPanicked() {
    scheduler.close();
    assertEquals(List.of(), List.copyOf(panics));
  }

  @Test
  void requestsAreGoroutinesThatBlockIndependently() throws Exception {
    check(this::start, scheduler);
  }

  /**
   * Starts a server, checks that its requests are goroutines of {@code scheduler}, and stops it.
   */
  static void check(Starter starter, Scheduler scheduler) throws Exception {
    var crowd = new CountDownLatch(CROWD);
    Running running =
        starter.start(
            body -> {
              crowd.countDown();
              crowd.await();
              if (Go.current() == null) {
                return "not a goroutine: " + Thread.currentThread();
              }
              return Go.async(() -> body + " on " + Go.scheduler()).await();
            });
    try (var client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      URI uri = URI.create("http://" + HOST + ":" + running.port() + "/");
      var replies = IntStream.range(0, CROWD).mapToObj(i -> post(client, uri, "#" + i)).toList();
      for (int i = 0; i < CROWD; i++) {
        assertEquals("#" + i + " on " + scheduler, replies.get(i).get());
      }
      // Too big for the socket buffers, so the handler blocks in the server's reads and writes.
      String big = "0123456789".repeat(1_000_000);
      assertEquals(-1, mismatch(big + " on " + scheduler, post(client, uri, big).get()));
    } finally {
      running.server().close();
    }
  }

  private static CompletableFuture<String> post(HttpClient client, URI uri, String body) {
    HttpRequest request = HttpRequest.newBuilder(uri).POST(BodyPublishers.ofString(body)).build();
    return client.sendAsync(request, BodyHandlers.ofString()).thenApply(HttpResponse::body);
  }

  private static int mismatch(String expected, String actual) {
    return Arrays.mismatch(expected.toCharArray(), actual.toCharArray());
  }
}
