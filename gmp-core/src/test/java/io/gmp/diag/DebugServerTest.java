package io.gmp.diag;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.internal.inspect.format.Dump;
import io.gmp.sync.Mutex;
import io.gmp.testing.Await;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The routes and the guards. DebugPageTest tests the page itself, in a browser. */
class DebugServerTest {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Chan<String> silent = Chan.unbuffered();
  private Scheduler scheduler;
  private DebugServer server;

  @BeforeAll
  static void buildPprof() throws Exception {
    GoToolPprof.build();
  }

  @BeforeEach
  void start() throws IOException {
    show(Scheduler.builder().name("shown").maxProcs(1).build());
  }

  private void show(Scheduler shown) throws IOException {
    scheduler = shown;
    server = DebugServer.start(scheduler, 0);
  }

  @AfterEach
  void stop() {
    server.close();
    client.close();
    scheduler.close();
  }

  @Test
  void answersWhileEveryPIsStuck() throws Exception {
    server.close();
    scheduler.close();
    show(Scheduler.builder().maxProcs(1).maxThreads(1).timeSlice(Duration.ZERO).build());
    var spinning = new AtomicBoolean();
    scheduler.spawn("hog", () -> spin(spinning));
    try {
      Await.until(spinning::get);
      Goroutine starved = scheduler.spawn("starved", () -> {});
      assertContains(get("/"), "<!doctype html>");
      assertContains(get("/debug/gmp/stats"), "\"goroutines\":2", "\"runnable\":1");
      assertContains(get("/debug/gmp/goroutines"), "hog", "starved", "DebugServerTest.spin");
      assertContains(get("/debug/pprof/goroutine?debug=1"), "\"hog\" [", "DebugServerTest.spin");
      assertContains(get("/debug/pprof/goroutine?debug=2"), "\"starved\" [runnable, not started]");
      assertContains(unzip(get("/debug/pprof/goroutine")), "DebugServerTest.spin");
      assertContains(get("/debug/gmp/trace?seconds=.01"), "traceEvents");
      assertEquals(Goroutine.State.RUNNABLE, starved.state());
      assertContains(send("POST", "/debug/gmp/leaks").body(), "\"goroutines\":0");
    } finally {
      spinning.set(false);
    }
  }

  private static void spin(AtomicBoolean spinning) {
    spinning.set(true);
    while (spinning.get()) {
      Thread.onSpinWait();
    }
  }

  @ParameterizedTest
  @CsvSource({"block, rate=1", "mutex, fraction=1"})
  void profilesTheWaitsThatEndDuringTheRequest(String route, String rate) {
    var mutex = new Mutex();
    for (int i = 0; i < 2; i++) {
      scheduler.spawn(() -> contend(mutex));
    }
    String target = "/debug/pprof/" + route + "?seconds=0.05&" + rate;
    Await.until(() -> get(target + "&debug=1").contains("DebugServerTest.contend"));
    Await.until(() -> unzip(get(target)).contains("DebugServerTest.contend"));
  }

  private static void contend(Mutex mutex) throws InterruptedException {
    while (true) {
      mutex.lockInterruptibly();
      try {
        Go.sleep(Duration.ofMillis(2));
      } finally {
        mutex.unlock();
      }
    }
  }

  @Test
  void profilesTheCpu() {
    scheduler.spawn(DebugServerTest::compute);
    Await.until(() -> unzip(get("/debug/pprof/profile?seconds=0.2")).contains("Test.compute"));
  }

  private static void compute() {
    while (!Thread.currentThread().isInterrupted()) {
      Thread.onSpinWait();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "goroutine, goroutine, contend",
    "block?seconds=1, delay, contend",
    "mutex?seconds=1, delay, contend",
    "profile?seconds=1, cpu, compute"
  })
  void goToolPprofOpensTheRoute(String route, String type, String method, @TempDir Path directory)
      throws Exception {
    var pprof = new GoToolPprof(directory);
    var mutex = new Mutex();
    scheduler.spawn(() -> contend(mutex));
    scheduler.spawn(() -> contend(mutex));
    scheduler.spawn(DebugServerTest::compute);
    Await.until(() -> get("/debug/pprof/goroutine?debug=1").contains("DebugServerTest." + method));
    assertContains(
        pprof.report(server.uri() + "debug/pprof/" + route, "-top", "-nodefraction=0"),
        "Type: " + type,
        "DebugServerTest." + method);
  }

  @Test
  void aTraceEndsAtItsSize() {
    scheduler.spawn(
        "busy",
        () -> {
          while (!Thread.currentThread().isInterrupted()) {
            Go.gosched();
          }
        });
    String trace = get("/debug/gmp/trace?seconds=300&megabytes=1");
    assertContains(trace, "G1 busy", "\"otherData\"");
  }

  @Test
  void aSecondTraceIsRefused(@TempDir Path directory) throws IOException {
    try (Closeable unused = Diagnostics.of(scheduler).trace(directory.resolve("trace.json"))) {
      assertEquals(409, send("GET", "/debug/gmp/trace").statusCode());
    }
    assertContains(get("/debug/gmp/trace?seconds=0.001"), "traceEvents");
  }

  @ParameterizedTest
  @CsvSource({
    "'', 30",
    "q=+WAITER-2+, 11",
    "q=G17, 1",
    "q=goroutine+17, 1",
    "q=17, 2",
    "q=chan+receive, 30",
    "q=debugservertest.listen, 30",
    "q=debugservertest.listen&stacks=5, 5",
    "q=nobody, 0"
  })
  void searchesEveryGoroutine(String query, int found) {
    for (int i = 0; i < 30; i++) {
      Await.parked(scheduler.spawn("waiter-" + i, this::listen));
    }
    assertEquals(found, figure(get("/debug/gmp/goroutines?" + query), "goroutines"));
  }

  private void listen() throws InterruptedException {
    silent.receive();
  }

  @Test
  void theReplyStaysSmallAndSaysWhatItLeavesOut() {
    for (int i = 0; i < 1_000; i++) {
      scheduler.spawn("x".repeat(10_000), this::listen);
    }
    Await.until(
        () -> Diagnostics.of(scheduler).stats().goroutines(Goroutine.State.WAITING) == 1_000);
    String json = get("/debug/gmp/goroutines?stacks=100&groups=1");
    assertEquals(1_000, figure(json, "goroutines"));
    assertEquals(900, figure(json, "unread"));
    assertEquals(2, figure(json, "groups"));
    assertEquals(900, figure(json, "count"));
    assertTrue(json.length() < 2_000, json);
    assertEquals(900, figure(get("/debug/gmp/goroutines?stacks=100&q=some.frame"), "unread"));
  }

  @Test
  void aHitPastTheLimitHasItsStack() {
    for (int i = 0; i < 30; i++) {
      Await.parked(scheduler.spawn("waiter-" + i, this::listen));
    }
    for (String each : List.of("G1", "G30", "waiter-0", "waiter-29")) {
      String json = get("/debug/gmp/goroutines?stacks=1&q=" + each);
      assertEquals(1, figure(json, "goroutines"));
      assertContains(json, "DebugServerTest.listen", "\"reason\":\"chan receive\"");
    }
  }

  @Test
  void aHitPastTheLimitKeepsTheLaneThatItWaitsFor() {
    Lane lane = scheduler.lane("full").limit(1).build();
    Await.parked(lane.spawn(this::listen));
    for (int i = 0; i < 3; i++) {
      Await.parked(scheduler.spawn("caller-" + i, () -> lane.call(() -> 0)));
    }
    for (int i = 0; i < 3; i++) {
      assertContains(get("/debug/gmp/goroutines?stacks=1&q=caller-" + i), "\"value\":\"full\"");
    }
  }

  @Test
  void theSamplerKnowsTheAgeOfWhatIsStillQueued() throws IOException {
    server.close();
    scheduler.close();
    scheduler = Scheduler.builder().maxProcs(1).maxThreads(1).timeSlice(Duration.ZERO).build();
    var spinning = new AtomicBoolean();
    scheduler.spawn(() -> spin(spinning));
    try {
      Await.until(spinning::get);
      Diagnostics.of(scheduler).sampleRunnableTime(true);
      for (int i = 0; i < 1_000; i++) {
        scheduler.spawn(() -> {});
      }
      long queued = System.nanoTime();
      server = DebugServer.start(scheduler, 0);
      long atLeast = System.nanoTime() - queued;
      // At a first reading no stall has been seen, so the figure is the sampler's.
      assertTrue(figure(get("/debug/gmp/stats"), "queuedNanos") >= atLeast);
    } finally {
      spinning.set(false);
    }
    Await.until(() -> Diagnostics.of(scheduler).inspector.longestQueued() == 0);
  }

  @Test
  void aWaitForAdmissionIsNoWaitForAP() throws InterruptedException {
    Lane lane = scheduler.lane("full").limit(1).build();
    var release = new CountDownLatch(1);
    Await.parked(lane.spawn(release::await));
    Diagnostics diagnostics = Diagnostics.of(scheduler);
    diagnostics.sampleRunnableTime(true);
    for (int i = 0; i < 1_000; i++) {
      lane.spawn(() -> {});
    }
    assertEquals(0, diagnostics.inspector.longestQueued());
    release.countDown();
    lane.spawn(() -> {}).join();
    long samples =
        diagnostics.inspector.runnableTimes().buckets().values().stream().reduce(0L, Long::sum);
    assertTrue(samples > 10, samples + " waits were sampled after admission");
  }

  @Test
  void aWaitOfOneMinuteIsInTheSingular() {
    Await.parked(scheduler.spawn(this::listen));
    var key = Diagnostics.of(scheduler).inspector.census(1).getFirst().key();
    assertEquals("chan receive, 1 minute", Dump.status(key, Duration.ofSeconds(119).toNanos()));
    assertEquals("chan receive, 2 minutes", Dump.status(key, Duration.ofMinutes(2).toNanos()));
  }

  @Test
  void aNameStaysInsideItsString() {
    Await.parked(scheduler.spawn("\"</b>\\\n\u2028", this::listen));
    assertContains(
        get("/debug/gmp/goroutines"), "\"\\u0022\\u003c/b\\u003e\\u005c\\u000a\\u2028\"");
  }

  @Test
  void thePagesOwnRequestsHideNoLeak() throws Exception {
    scheduler.spawn("forgotten", () -> Chan.unbuffered().receive());
    for (int i = 0; i < 3_000; i++) {
      scheduler.spawn(this::listen);
    }
    Await.until(
        () -> Diagnostics.of(scheduler).stats().goroutines(Goroutine.State.WAITING) == 3_001);
    var checked = new AtomicBoolean();
    var answered = new CountDownLatch(3);
    try (var pages = Executors.newFixedThreadPool(3)) {
      for (String route : List.of("cycles", "goroutines", "goroutines?q=x")) {
        pages.execute(
            () -> {
              while (!checked.get()) {
                get("/debug/gmp/" + route);
                answered.countDown();
              }
            });
      }
      try {
        answered.await();
        assertContains(send("POST", "/debug/gmp/leaks").body(), "forgotten");
      } finally {
        checked.set(true);
      }
    }
  }

  @Test
  void onlyAPostChecksForLeaks() {
    scheduler.spawn("forgotten", () -> Chan.unbuffered().receive());
    HttpResponse<String> refused = send("GET", "/debug/gmp/leaks");
    assertEquals(405, refused.statusCode());
    assertEquals(List.of("POST"), refused.headers().allValues("Allow"));
    assertEquals(0, figure(get("/debug/gmp/stats"), "leaked"));
    Await.until(() -> send("POST", "/debug/gmp/leaks").body().contains("forgotten"));
    assertContains(get("/debug/gmp/goroutines?q=leaked"), "forgotten");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /debug/pprof/profile?seconds=301     | 400 | seconds must be above 0 and at most 300: 301
          /debug/pprof/block?seconds=0         | 400 | seconds must be
          /debug/pprof/block?seconds=-1        | 400 | seconds must be
          /debug/pprof/mutex?seconds=1e999999  | 400 | seconds must be
          /debug/pprof/mutex?fraction=0        | 400 | fraction must be a whole number from 1
          /debug/pprof/block?rate=99999999999  | 400 | rate must be
          /debug/pprof/block?debug=2           | 400 | debug must be a whole number from 0 to 1: 2
          /debug/pprof/block?second=1          | 400 | unknown parameter second
          /debug/gmp/trace?megabytes=1025      | 400 | megabytes must be
          /debug/gmp/goroutines?groups=many    | 400 | groups must be
          /debug/gmp/goroutines?groups=&&q     | 200 | largest
          /debug/pprof/heap                    | 404 | /debug/pprof/goroutine
          /debug/gmp/cycles                    | 200 | "cycles":0
          /debug/pprof                         | 200 | POST /debug/gmp/leaks
          /debug/pprof/                        | 200 | POST /debug/gmp/leaks
          """)
  void explainsWhatItTakes(String target, int status, String message) {
    HttpResponse<String> response = send("GET", target);
    assertEquals(status, response.statusCode());
    assertContains(response.body(), message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          GET /                 | Host: localhost                                      | 200
          GET /                 | Host: LOCALHOST:9                                    | 200
          GET /                 | Host: 127.0.0.1:9                                    | 200
          GET /                 | Host: [::1]:9                                        | 200
          GET /                 | Host: example.test                                   | 403
          GET /                 | Host: localhost.example.test                         | 403
          GET /                 | Host: 127.0.0.1.example.test:9                       | 403
          GET /                 | Host: localhost; Host: example.test                  | 403
          GET /                 | Accept: */*                                          | 403
          GET /                 | Host: localhost; Sec-Fetch-Site: cross-site          | 200
          GET /debug/gmp/stats  | Host: localhost; Sec-Fetch-Site: cross-site          | 403
          GET /debug/gmp/stats  | Host: localhost; Sec-Fetch-Site: same-site           | 403
          GET /debug/gmp/stats  | Host: localhost:9; Origin: http://localhost:9        | 200
          POST /debug/gmp/leaks | Host: localhost:9; Origin: http://localhost:8        | 403
          POST /debug/gmp/leaks | Host: localhost; Origin: null                        | 403
          HEAD /                | Host: localhost                                      | 405
          """)
  void refusesOtherSites(String request, String headers, int status) throws IOException {
    try (var socket = new Socket(server.address().getAddress(), server.address().getPort())) {
      String head = request + " HTTP/1.0\r\n" + headers.replace("; ", "\r\n") + "\r\n\r\n";
      socket.getOutputStream().write(head.getBytes(ISO_8859_1));
      String reply = new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
      assertEquals("HTTP/1.1 " + status, reply.substring(0, "HTTP/1.1 200".length()));
    }
  }

  @Test
  void slowRequestsAreLimitedAndEndWithTheServer() {
    var profiles = new ArrayList<CompletableFuture<HttpResponse<String>>>();
    for (int i = 0; i < 5; i++) {
      HttpRequest request = request("GET", "/debug/pprof/block?seconds=300");
      profiles.add(client.sendAsync(request, BodyHandlers.ofString()));
    }
    Await.until(() -> profiles.stream().anyMatch(CompletableFuture::isDone));
    assertContains(get("/debug/gmp/stats"), "procs");
    assertEquals(
        List.of(429),
        profiles.stream()
            .filter(CompletableFuture::isDone)
            .map(p -> p.join().statusCode())
            .toList());
    server.close();
    Await.until(() -> profiles.stream().allMatch(CompletableFuture::isDone));
  }

  @ParameterizedTest
  @ValueSource(strings = {"pprof/block?", "pprof/mutex?debug=1&"})
  void aDroppedRequestFreesItsPlace(String route) throws Exception {
    // Each reply begins only when it has a place, and there are four.
    for (int i = 0; i < 9; i++) {
      assertEquals(200, beginAndDrop("/debug/" + route + "seconds=300"));
    }
  }

  @Test
  void aDroppedTraceEnds() throws Exception {
    assertEquals(200, beginAndDrop("/debug/gmp/trace?seconds=300"));
    Await.until(() -> send("GET", "/debug/gmp/trace?seconds=0.001").statusCode() == 200);
  }

  private int beginAndDrop(String target) throws Exception {
    var response = client.send(request("GET", target), BodyHandlers.ofInputStream());
    response.body().close();
    return response.statusCode();
  }

  @Test
  void aTextProfileBeginsWithItsTotal() {
    assertTrue(get("/debug/pprof/block?debug=1&seconds=0.15").startsWith("block profile: total"));
  }

  @Test
  void itsThreadsAreDaemonsAndEndWithIt() throws IOException {
    Set<Thread> threads;
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (DebugServer second = DebugServer.start(scheduler, 0)) {
      assertTrue(second.address().getAddress().isLoopbackAddress());
      threads = new HashSet<>(Thread.getAllStackTraces().keySet());
      threads.removeAll(before);
      threads.removeIf(
          thread -> !thread.getName().matches("shown-debug.*|HTTP-Disp.*|idle-time.*"));
      assertEquals(3, threads.size(), threads.toString());
      assertTrue(threads.stream().allMatch(Thread::isDaemon));
    }
    Await.until(() -> threads.stream().noneMatch(Thread::isAlive));
  }

  @Test
  void outlivesItsScheduler() {
    scheduler.close();
    assertEquals(0, figure(get("/debug/gmp/stats"), "threads"));
    assertEquals(0, figure(get("/debug/gmp/goroutines"), "goroutines"));
    assertContains(get("/debug/gmp/trace?seconds=0.001"), "\"otherData\"");
  }

  @Test
  void namesAPortThatItCannotUse() {
    int taken = server.address().getPort();
    var failure = assertThrows(BindException.class, () -> DebugServer.start(scheduler, taken));
    assertContains(failure.getMessage(), ":" + taken);
    assertThrows(IllegalArgumentException.class, () -> DebugServer.start(scheduler, 65_536));
  }

  private String get(String target) {
    HttpResponse<String> response = send("GET", target);
    assertEquals(200, response.statusCode(), response.body());
    return response.body();
  }

  /** A character of the body is a byte. */
  private HttpResponse<String> send(String method, String target) {
    return client.sendAsync(request(method, target), BodyHandlers.ofString(ISO_8859_1)).join();
  }

  private HttpRequest request(String method, String target) {
    return HttpRequest.newBuilder(server.uri().resolve(target))
        .method(method, BodyPublishers.noBody())
        .build();
  }

  private static String unzip(String bytes) {
    try (var in = new GZIPInputStream(new ByteArrayInputStream(bytes.getBytes(ISO_8859_1)))) {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private static long figure(String json, String key) {
    return Long.parseLong(json.replaceFirst(".*?\"" + key + "\":(\\d+).*", "$1"));
  }

  private static void assertContains(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), () -> "no " + part + " in:\n" + text);
    }
  }
}
