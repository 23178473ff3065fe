package io.gmp.trace;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Named.named;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.diag.Diagnostics;
import io.gmp.internal.Access;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.format.TraceSession;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;
import io.gmp.net.PacketConn;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.testing.Logged;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Reads execution traces with a JSON parser that is not ours. */
class TraceTest {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private final Scheduler scheduler = Scheduler.builder().name("a \"name\"").maxProcs(1).build();
  private final Diagnostics diagnostics = Diagnostics.of(scheduler);

  @TempDir Path directory;

  @AfterEach
  void close() {
    scheduler.close();
  }

  private record Event(
      String track, String name, long nanos, long end, boolean run, JsonNode args) {}

  private record Trace(List<Event> events, long dropped) {
    static Trace parse(byte[] json) throws IOException {
      JsonNode root = JSON.readTree(json);
      Map<Long, String> tracks =
          root.get("traceEvents")
              .valueStream()
              .filter(node -> node.get("name").asText().equals("thread_name"))
              .collect(
                  Collectors.toMap(
                      node -> node.get("tid").asLong(), node -> node.at("/args/name").asText()));
      List<Event> events =
          root.get("traceEvents")
              .valueStream()
              .filter(node -> node.has("ts"))
              .map(node -> event(node, tracks))
              .sorted(Comparator.comparingLong(Event::nanos).thenComparingLong(Event::end))
              .toList();
      return new Trace(events, root.at("/otherData/dropped").asLong(-1));
    }

    private static Event event(JsonNode node, Map<Long, String> tracks) {
      long nanos = nanos(node.get("ts"));
      return new Event(
          tracks.get(node.get("tid").asLong()),
          node.get("name").asText(),
          nanos,
          nanos + nanos(node.path("dur")),
          node.get("ph").asText().equals("X"),
          node.get("args"));
    }

    private static long nanos(JsonNode micros) {
      return micros.decimalValue().movePointRight(3).longValueExact();
    }

    /** Returns the events of that name, each as its track and arguments. */
    List<String> named(String name) {
      return events.stream()
          .filter(event -> event.name.equals(name))
          .map(event -> event.track + " " + event.args.toString().replace("\"", ""))
          .toList();
    }

    void assertHas(String name, String pattern) {
      assertTrue(
          named(name).stream().anyMatch(text -> text.matches(pattern)),
          () -> name + ": " + named(name).stream().limit(20).toList());
    }
  }

  private Trace record(Scheduler subject, Body body) throws Exception {
    Path file = directory.resolve("trace.json");
    try (var _ = Diagnostics.of(subject).trace(file)) {
      body.execute();
    }
    return Trace.parse(Files.readAllBytes(file));
  }

  @Test
  void aStretchHasItsLabelsAsTextAndEndsWhereTheyChange() throws Exception {
    String odd = "'\"}</script>\n";
    Body labelled = () -> Go.withLabel("a", "b", () -> Go.withLabel(odd, odd, () -> 1));
    Trace trace = record(scheduler, () -> scheduler.spawn("worker", labelled).join());
    JsonNode none = JSON.missingNode();
    JsonNode outer = JSON.valueToTree(Map.of("a", "b"));
    assertEquals(
        List.of(none, outer, JSON.valueToTree(Map.of("a", "b", odd, odd)), outer, none),
        trace.events().stream().filter(Event::run).map(run -> run.args().path("labels")).toList());
  }

  @Test
  void aStretchHasItsLaneAndAWaitForAdmissionShows() throws Exception {
    Lane lane = scheduler.lane("</script>\"").limit(1).build();
    Chan<Integer> gate = Chan.unbuffered();
    Trace trace =
        record(
            scheduler,
            () -> {
              Await.parked(lane.spawn("holder", gate::receive));
              Goroutine queued = lane.spawn("queued", () -> {});
              Goroutine visitor = scheduler.spawn("visitor", () -> lane.call(() -> 1));
              Await.parked(visitor);
              awaitIdle(scheduler);
              gate.send(1);
              queued.join();
              visitor.join();
            });
    List<String> lanes =
        trace.events().stream()
            .filter(event -> event.name().equals("G3 visitor"))
            .map(run -> run.args().path("lane").asText())
            .toList();
    assertEquals(List.of("", ""), List.of(lanes.getFirst(), lanes.getLast()));
    assertTrue(lanes.contains(lane.name()), lanes::toString);
    trace.assertHas("G3 visitor", ".* \\{then:block,reason:lane admission}");
    trace.assertHas("G2 queued", ".* \\{then:exit,lane:</script>.*");
    trace.assertHas("unblock", ".* \\{g:2,by:1}");
  }

  private static void awaitIdle(Scheduler subject) {
    Await.until(() -> Diagnostics.of(subject).stats().idleProcs() == subject.maxProcs());
  }

  @Test
  void aGoroutineIsFollowedFromItsCreationToItsEnd() throws Exception {
    Chan<Integer> chan = Chan.unbuffered();
    AtomicLong childId = new AtomicLong();
    try (Scheduler calm = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
      Body parent =
          () -> {
            Goroutine child = Go.spawn("child", () -> chan.forEach(_ -> {}));
            childId.set(child.id());
            do {
              Go.gosched();
            } while (child.state() != Goroutine.State.WAITING);
            chan.send(1);
            Go.sleep(Duration.ofMillis(50));
          };
      Trace trace =
          record(
              calm,
              () -> {
                calm.spawn("parent", parent).join();
                awaitIdle(calm);
                chan.close();
                Await.until(() -> calm.numGoroutine() == 0);
                awaitIdle(calm);
              });
      assertEquals(0, trace.dropped());
      trace.assertHas("create", "outside \\{g:1,by:0,name:parent}");
      trace.assertHas("create", ".* \\{g:" + childId + ",by:1,name:child}");
      trace.assertHas("G1 parent", ".* \\{then:yield}");
      trace.assertHas("G1 parent", ".* \\{then:block,reason:sleep}");
      trace.assertHas("G" + childId + " child", ".* \\{then:block,reason:chan receive}");
      trace.assertHas("unblock", ".* \\{g:" + childId + ",by:1}");
      trace.assertHas("unblock", ".* \\{g:1,by:timer}");
      trace.assertHas(
          "unblock", "outside \\{g:" + childId + ",by:" + Thread.currentThread().getName() + "}");
      assertTrue(trace.named("G" + childId + " child").getLast().endsWith("{then:exit}"));
    }
  }

  @Test
  void preemptionsOverrunsAndStretchesWithoutAPAreShown() throws Exception {
    try (Hogs hogs = new Hogs()) {
      scheduler.spawn("early", hogs::spin);
      hogs.awaitStarted(1);
      Trace trace =
          record(
              scheduler,
              () -> {
                scheduler.spawn("polite", () -> hogs.repeat(() -> {}));
                Await.until(() -> diagnostics.stats().preemptions() > 1);
              });
      trace.assertHas("hand-off", "P0 \\{g:1,reason:overrun}");
      trace.assertHas("preempt", ".* \\{g:2}");
      trace.assertHas("G1 early", "P0 \\{then:run on}");
      trace.assertHas("G1 early", "M\\d+ without a P \\{then:run on}");
    }
  }

  /** With slices, a caller that is slow to reach the call could lose its P as an overrun first. */
  @Test
  void aHandOffAroundABlockingCallIsShown() throws Exception {
    try (Scheduler calm = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
      Body blockAheadOfAnother =
          () -> {
            Go.spawn(() -> {});
            Go.blocking(() -> 0);
          };
      record(calm, () -> calm.run(blockAheadOfAnother))
          .assertHas("hand-off", "P0 \\{g:1,reason:blocked}");
    }
  }

  @Test
  void thePollersWakeUpsAreShown() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (Listener listener = scheduler.call(() -> Net.listen(new InetSocketAddress(loopback, 0)));
        Socket client =
            new Socket(loopback, ((InetSocketAddress) listener.localAddress()).getPort());
        Conn conn = scheduler.call(listener::accept)) {
      Trace trace =
          record(
              scheduler,
              () -> {
                Goroutine reader = scheduler.spawn("reader", () -> conn.input().read());
                Await.parked(reader);
                awaitIdle(scheduler);
                client.getOutputStream().write(1);
                reader.join();
              });
      trace.assertHas("G3 reader", ".* \\{then:block,reason:IO wait}");
      trace.assertHas("netpoll", ".* \\{g:3}");
    }
  }

  @Test
  void soAreThoseOfSysmonsPoll() throws Exception {
    try (Scheduler busy = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build();
        PacketConn socket =
            Net.listenPacket(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        Hogs hogs = new Hogs()) {
      Goroutine reader = busy.spawn(() -> socket.receive(ByteBuffer.allocate(1)));
      Await.parked(reader);
      busy.spawn(hogs::spin);
      hogs.awaitStarted(1);
      Trace trace =
          record(
              busy,
              () -> {
                socket.send(ByteBuffer.allocate(1), socket.localAddress());
                Await.until(() -> reader.state() != Goroutine.State.WAITING);
                hogs.stop();
                reader.join();
              });
      trace.assertHas("netpoll", ".* \\{g:" + reader.id() + "}");
      assertEquals(List.of(), trace.named("unblock"));
    }
  }

  @Test
  void underLoadNoTrackRunsTwoGoroutinesAtOnceAndEachEndsOnce() throws Exception {
    try (Scheduler busy = Scheduler.builder().maxProcs(3).build()) {
      Trace trace =
          record(
              busy,
              () -> {
                do {
                  busy.run(() -> tree(9));
                } while (Diagnostics.of(busy).stats().steals() == 0);
                Await.until(() -> busy.numGoroutine() == 0);
                awaitIdle(busy);
              });
      trace.assertHas("steal", "P\\d \\{from:\\d}");
      assertEquals(0, trace.dropped());
      long spawns = Diagnostics.of(busy).stats().spawns();
      List<Event> runs = trace.events().stream().filter(Event::run).toList();
      assertEquals(spawns, trace.named("create").size());
      assertEquals(
          spawns,
          runs.stream().filter(run -> run.args.get("then").asText().equals("exit")).count());
      for (List<Event> track :
          runs.stream().collect(Collectors.groupingBy(Event::track)).values()) {
        for (int i = 1; i < track.size(); i++) {
          assertTrue(track.get(i - 1).end <= track.get(i).nanos, track.get(i).toString());
        }
      }
    }
  }

  private static void tree(int depth) throws InterruptedException {
    if (depth == 0) {
      Go.blocking(() -> 0);
      return;
    }
    Goroutine left = Go.spawn(() -> tree(depth - 1));
    Goroutine right = Go.spawn(() -> tree(depth - 1));
    left.join();
    right.join();
  }

  @Test
  void anyNameStaysText() throws Exception {
    String name = "\"}]</script>\\\n\0é\uD83D\uDE00\uD800" + "x".repeat(100_000);
    Trace trace = record(scheduler, () -> scheduler.spawn(name, () -> {}).join());
    assertEquals(1, trace.named("G1 " + name).size());
    assertFalse(Files.readString(directory.resolve("trace.json")).contains("<"));
  }

  private void spawnMany(int count) throws InterruptedException {
    scheduler.run(
        () -> {
          for (int i = 0; i < count; i++) {
            Go.spawn(() -> {});
          }
        });
    Await.until(() -> scheduler.numGoroutine() == 0);
  }

  private Inspector inspector() {
    return Inspector.of(Access.get().engineOf(scheduler));
  }

  @Test
  void aStuckDiskCostsEventsWhichAreCountedAndNeverHoldsTheSchedulerUp() throws Exception {
    CompletableFuture<Void> unstuck = new CompletableFuture<>();
    AtomicBoolean stuck = new AtomicBoolean();
    ByteArrayOutputStream disk =
        new ByteArrayOutputStream() {
          @Override
          public void flush() {
            stuck.set(true);
            unstuck.join();
          }
        };
    try (var _ = TraceSession.start(inspector(), () -> disk, Long.MAX_VALUE)) {
      Await.until(stuck::get);
      spawnMany(40_000);
      unstuck.complete(null);
    }
    Trace trace = Trace.parse(disk.toByteArray());
    assertTrue(trace.dropped() > 0);
    assertEquals(List.of("outside {events:" + trace.dropped() + "}"), trace.named("dropped"));
    assertTrue(trace.events().size() + trace.dropped() >= 2 * 40_000);
  }

  @Test
  void aTraceEndsItselfAtItsSizeLimit() throws Exception {
    AtomicBoolean closed = new AtomicBoolean();
    ByteArrayOutputStream out =
        new ByteArrayOutputStream() {
          @Override
          public void close() {
            closed.set(true);
          }
        };
    try (var _ = TraceSession.start(inspector(), () -> out, 10_000)) {
      spawnMany(1000);
      Await.until(closed::get);
    }
    assertEquals(0, Trace.parse(out.toByteArray()).dropped());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDiskEndsTheTraceAndNotTheProgram() throws Exception {
    try (Logged logged = new Logged()) {
      Closeable trace = diagnostics.trace(Path.of("/dev/full"));
      Await.until(() -> !logged.records().isEmpty());
      assertTrue(logged.records().getFirst().getMessage().endsWith("is no longer being traced"));
      spawnMany(100);
      assertEquals(2, record(scheduler, () -> spawnMany(1)).named("create").size());
      String message = assertThrows(IOException.class, trace::close).getMessage();
      assertTrue(message.startsWith("the trace is incomplete: "), message);
    }
  }

  @Test
  void aTraceThatCannotStartChangesNothing() throws Exception {
    assertThrows(IOException.class, () -> diagnostics.trace(directory.resolve("no/such.json")));
    Path other = Files.writeString(directory.resolve("other"), "kept");
    Trace trace =
        record(
            scheduler,
            () -> {
              assertThrows(IllegalStateException.class, () -> diagnostics.trace(other));
              spawnMany(1);
            });
    assertEquals(2, trace.named("create").size());
    assertEquals("kept", Files.readString(other));
  }

  @Test
  void closingTheSchedulerCompletesTheFile() throws Exception {
    Path file = directory.resolve("trace.json");
    try (var _ = diagnostics.trace(file)) {
      spawnMany(1);
      scheduler.close();
      assertEquals(2, Trace.parse(Files.readAllBytes(file)).named("create").size());
    }
    assertEquals(List.of(), record(scheduler, () -> {}).events());
  }
}
