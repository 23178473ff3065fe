package io.gmp.apps;

import static io.gmp.apps.ServerContract.HOST;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Lane;
import io.gmp.Parallel;
import io.gmp.Scheduler;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The recipes of docs/lanes.md that use Jetty. */
@SuppressWarnings("FutureReturnValueIgnored")
class JettyLanesTest {
  private static final int SHARDS = 16;

  /** With no end to a slice, a loop that only a lane could stop would hold up the test. */
  private final Scheduler scheduler =
      Scheduler.builder().maxProcs(2).timeSlice(Duration.ofDays(1)).build();

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Server server = newServer();

  private Server newServer() {
    var threads = new QueuedThreadPool();
    threads.setVirtualThreadsExecutor(scheduler.newExecutor());
    var server = new Server(threads);
    var connector = new ServerConnector(server);
    connector.setHost(HOST);
    connector.setAcceptQueueSize(1024);
    server.addConnector(connector);
    return server;
  }

  @AfterEach
  void stop() throws Exception {
    client.shutdownNow();
    server.stop();
    scheduler.close();
  }

  /** It claims not to block, which the lane's handler must overrule. */
  private static Handler nonBlocking(Body work) {
    return new Handler.Abstract.NonBlocking() {
      @Override
      public boolean handle(Request request, Response response, Callback callback)
          throws Exception {
        work.execute();
        callback.succeeded();
        return true;
      }
    };
  }

  private CompletableFuture<HttpResponse<Void>> get() {
    URI uri = server.getURI();
    return client.sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.discarding());
  }

  private Lane scheduleNightly(long secondsToMidnight, Body reindex) {
    Lane batch =
        scheduler
            .lane("batch")
            .background()
            .maxProcs(Math.max(1, scheduler.maxProcs() - 1))
            .limit(1) // A run that is late does not overlap the next.
            .build();
    var timers = scheduler.newScheduledExecutor();
    timers.scheduleAtFixedRate(
        () -> batch.spawn(reindex), secondsToMidnight, DAYS.toSeconds(1), SECONDS);
    return batch;
  }

  @Test
  void theCapKeepsAPFromABatchThatHasNoSafePoint() throws Exception {
    try (Hogs hogs = new Hogs()) {
      assertEquals(1, serveBeside(hogs, hogs::spin));
    }
  }

  @Test
  void onOnePABatchGivesWayAtItsSafePoints() throws Exception {
    scheduler.maxProcs(1);
    try (Hogs hogs = new Hogs()) {
      serveBeside(hogs, () -> hogs.repeat(() -> {}));
    }
  }

  /** Returns how many shards had started by the end of the requests. */
  private int serveBeside(Hogs hogs, Runnable shard) throws Exception {
    server.setHandler(new Handler.Wrapper(true, nonBlocking(() -> assertNotNull(Go.current()))));
    server.start();
    assertEquals(200, get().get().statusCode());
    Lane batch = scheduleNightly(0, () -> Parallel.forEach(0, SHARDS, _ -> shard.run()));
    hogs.awaitStarted(1);
    for (int i = 0; i < 20; i++) {
      assertEquals(200, get().get().statusCode());
    }
    assertTrue(batch.stats().goroutines() > 0);
    int started = hogs.started();
    hogs.stop();
    Await.until(() -> batch.stats().goroutines() == 0);
    assertEquals(SHARDS, hogs.started());
    return started;
  }

  static class LaneHandler extends Handler.Wrapper {
    private final Lane lane;

    LaneHandler(Lane lane, Handler next) {
      super(next);
      this.lane = lane;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
      try {
        return lane.call(() -> super.handle(request, response, callback));
      } catch (RejectedExecutionException _) {
        response.getHeaders().put(HttpHeader.RETRY_AFTER, 1);
        Response.writeError(request, response, callback, 503);
        return true;
      }
    }

    @Override
    public InvocationType getInvocationType() {
      return InvocationType.BLOCKING; // Or Jetty might wait for a place on its selector thread.
    }
  }

  @Test
  void whatFindsNoPlaceGetsA503AndNeverRuns() throws Exception {
    var entered = new AtomicInteger();
    var release = new Semaphore(0);
    Handler app =
        nonBlocking(
            () -> {
              entered.incrementAndGet();
              release.acquire();
            });
    Lane api =
        scheduler.lane("api").limit(32).maxWaiting(64).maxWait(Duration.ofMillis(100)).build();
    server.setHandler(new LaneHandler(api, app));
    server.start();
    for (int round = 1; round <= 2; round++) { // The second reuses the connections.
      int admitted = round * 32;
      var held = Stream.generate(this::get).limit(32).toList();
      Await.until(() -> entered.get() == admitted);
      for (var shed : Stream.generate(this::get).limit(100).toList()) {
        assertEquals(503, shed.get().statusCode());
        assertEquals(Optional.of("1"), shed.get().headers().firstValue("Retry-After"));
      }
      release.release(32);
      for (var served : held) {
        assertEquals(200, served.get().statusCode());
      }
      assertEquals(admitted, entered.get());
      assertEquals(round * 100L, api.stats().rejected());
      Await.until(() -> api.stats().goroutines() == 0);
    }
  }
}
