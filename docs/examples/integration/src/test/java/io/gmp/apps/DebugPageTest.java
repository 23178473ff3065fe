package io.gmp.apps;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.diag.DebugServer;
import io.gmp.diag.Diagnostics;
import io.gmp.sync.Mutex;
import io.gmp.testing.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Uses the debug page in a real browser. DebugPageLanesTest has its lanes. */
class DebugPageTest extends OpenPage {
  private static final String NOTICE = "#notice:not([hidden])";
  private static final int CROWD = 50_000;

  private final Chan<String> silent = Chan.unbuffered();
  @TempDir private Path downloads;

  @Test
  void followsTheScheduler() throws Exception {
    assertEquals(HOSTILE, text("#name"));
    awaitText(".proc:nth-child(3)", "P2idle0 queued");
    for (int i = 0; i < 1_234; i++) {
      scheduler.spawn(this::listen);
    }
    awaitText(".chart b", "1,234");
    scheduler.maxProcs(4);
    awaitText("#procs-note", "0 of 4 busy");

    browser.click("#sampling");
    scheduler.spawn(DebugPageTest::tick);
    browser.await(
        "/^[1-9].* [nµm]?s$/.test(document.querySelector('.chart:nth-child(3) b').textContent)");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void showsTheWaitOfGoroutinesThatAreStillQueued(boolean sampledBeforehand) throws Exception {
    // A loop that is found asleep in the JVM loses its P as blocked. No thread must take that P.
    restartWith(Scheduler.builder().maxProcs(2).maxOverrun(0).maxThreads(2).build());
    Diagnostics.of(scheduler).sampleRunnableTime(sampledBeforehand);
    var looping = new AtomicInteger();
    var stop = new AtomicBoolean();
    try {
      for (int i = 0; i < 2; i++) {
        scheduler.spawn("loop", () -> loop(looping, stop));
      }
      Await.until(() -> looping.get() == 2);
      for (int i = 0; i < 500; i++) {
        scheduler.spawn(() -> {});
      }
      awaitText(".chart:nth-child(3) b", " s");
      awaitText("#starved:not([hidden])", "500 goroutines queued, the oldest for at least");
      browser.click("#show-running");
      awaitText("#groups .stack", "DebugPageTest.loop");
    } finally {
      stop.set(true);
    }
    browser.await("document.querySelector('#starved').hidden");
  }

  private static void loop(AtomicInteger looping, AtomicBoolean stop) {
    looping.incrementAndGet();
    while (!stop.get()) {
      Thread.onSpinWait();
    }
  }

  @Test
  void tellsAFewFromACrowdAndGivesEachItsStack() throws Exception {
    for (int i = 0; i < CROWD + 7; i++) {
      boolean rare = i >= CROWD;
      scheduler.spawn(i == CROWD - 1 ? HOSTILE : "one of " + i, () -> listenIn(rare));
    }
    awaitWaiting(CROWD + 7);

    browser.click("#refresh");
    awaitText("#groups-note", "50,007 in 2 groups");
    assertEquals(List.of("50,000", "7"), texts("#groups summary > b"));
    assertEquals(
        List.of("DebugPageTest.listen", "DebugPageTest.listenRarely"), texts("#groups .where"));
    browser.click("#groups summary");
    awaitText("#groups .stack", "DebugPageTest.listenDebugPageTest.java:");

    browser.type("#search", "ONERROR");
    awaitText("#groups .stack", SHOWN);
    assertEquals("1 in 1 group", text("#groups-note"));
    awaitText("#groups .stack", "DebugPageTest.listenDebugPageTest.java:");
  }

  private void listenIn(boolean rare) throws InterruptedException {
    if (rare) {
      listenRarely();
    } else {
      listen();
    }
  }

  private void listenRarely() throws InterruptedException {
    silent.receive();
  }

  @Test
  void samplesACrowdThatIsPastTheLimit() throws Exception {
    for (int i = 0; i < 100; i++) {
      scheduler.spawn(this::listen);
    }
    awaitWaiting(100);
    // Spares the test the default's 100,000 goroutines.
    browser.evaluate(
        "{ const real = fetch;"
            + "fetch = (url, how) => real(url.replace(/stacks=$/, 'stacks=10'), how) }");
    browser.click("#refresh");
    awaitText("#unread", "90 stacks not read");
    assertEquals("chan receive, sampled", text("#groups .badge"));
    browser.click("#groups summary");
    awaitText("#groups .stack", "Of 10 picked at random, 10 had this one");
    awaitText("#groups .stack", "DebugPageTest.listenDebugPageTest.java:");
    browser.click("#read-all");
    awaitText("#groups-note", "100 in 1 group");
  }

  @Test
  void aNumberFindsItsGoroutineFirstAndNoLineNumber() throws Exception {
    Await.parked(scheduler.spawn(this::listen));
    browser.click("#refresh");
    awaitText("#groups-note", "1 in 1 group");
    browser.click("#groups summary");
    awaitText("#groups .stack", "listen");
    String location = text("#groups .frame:not(.library) span");
    String line = location.substring(location.indexOf(':') + 1);
    for (int i = 1; i < 1_000; i++) {
      scheduler.spawn(i < 4 ? "order-" + line : "", this::listen);
    }
    awaitWaiting(1_000);

    browser.type("#search", line);
    awaitText("#groups-note", "4 in 2 groups");
    assertEquals("G" + line, text("#groups .who"));
    browser.type("#search", location);
    awaitText("#groups-note", "1,000 in 1 group");
    browser.type("#search", "nobody");
    awaitText("#groups-note", "No goroutine matches \"nobody\"");
  }

  @Test
  void aRowShowsThatItOpensAndStaysOpen() throws Exception {
    Await.parked(scheduler.spawn(this::listen));
    browser.click("#refresh");
    awaitText("#groups-note", "1 in 1 group");
    String arrow = "getComputedStyle(document.querySelector('#groups summary'), '::before')";
    assertTrue(browser.evaluate("parseFloat(" + arrow + ".borderRightWidth)").asDouble() > 0);
    assertEquals("-45deg", browser.evaluate(arrow + ".rotate").asText());
    browser.click("#groups summary");
    browser.await(arrow + ".rotate === '45deg'");

    scheduler.spawn(DebugPageTest::tick);
    browser.click("#refresh");
    awaitText("#groups-note", "2 in 2 groups");
    awaitText("#groups details[open] .stack", "DebugPageTest.listen");
  }

  @Test
  void countsOneMinuteInTheSingular() throws Exception {
    Await.parked(scheduler.spawn(this::listen));
    // Spares the test the minute.
    browser.evaluate(
        "{ const real = fetch; fetch = async (url, how) => new Response("
            + "(await (await real(url, how)).text()).replace(/(stoppedMillis.:)\\d+/, '$161000')) }");
    browser.click("#refresh");
    awaitText("#groups-note", "1 in 1 group");
    assertEquals("1 minute", text("#groups .waited"));
  }

  @ParameterizedTest
  @CsvSource({"refresh, groups", "check, leaks", "record, timeline"})
  void aButtonKeepsTheFocus(String button, String panel) throws Exception {
    browser.evaluate(
        "{ const panel = document.querySelector('#%s-panel');".formatted(panel)
            + "new MutationObserver(() => window.ran = true).observe(panel, {attributes: true}) }");
    browser.evaluate("document.querySelector('#" + button + "').focus()");
    browser.press("Enter");
    browser.await("window.ran && !document.querySelector('.busy')");
    assertEquals(button, browser.evaluate("document.activeElement.id").asText());
  }

  @Test
  void rowsWrapInANarrowWindow() throws Exception {
    Await.parked(
        scheduler.spawn("order-1234", () -> labelled("path", "/a".repeat(90), this::listen)));
    leakAndCheck();
    browser.resize(375, 700);
    try {
      browser.click("#refresh");
      awaitText("#groups-note", "2 in 2 groups");
      String cramped =
          "[...document.querySelectorAll('.facts .where, .facts .who, .facts .badge')]"
              + ".filter(part => part.clientWidth < 60 || part.scrollWidth > part.clientWidth)"
              + ".map(part => part.outerHTML).join()";
      assertEquals(9, texts(".facts .where, .facts .who, .facts .badge").size());
      assertEquals("", browser.evaluate(cramped).asText());
      for (String box : List.of("html", "#groups", "#leaks")) {
        String element = "document.querySelector('" + box + "')";
        assertEquals(
            0,
            browser.evaluate(element + ".scrollWidth - " + element + ".clientWidth").asInt(),
            box);
      }
    } finally {
      browser.resize(1280, 900);
    }
  }

  @Test
  void showsAndSearchesLabels() throws Exception {
    for (String tenant : List.of("1", "12", "12", HOSTILE)) {
      scheduler.spawn(() -> labelled("tenant", tenant, this::listen));
    }
    awaitWaiting(4);
    browser.click("#refresh");
    awaitText("#groups-note", "4 in 1 group");
    assertEquals("tenant=12 ×2", text("#groups .chip"));
    browser.click("#groups .chip");
    awaitText("#groups-note", "2 in 1 group");
    browser.type("#search", "Tenant=1");
    awaitText("#groups-note", "1 in 1 group");
    browser.type("#search", "onerror");
    awaitText("#groups .chip", "tenant=</script><img src=x");
    browser.click("#groups .chip");
    awaitIdle("#refresh");
    assertEquals("1 in 1 group", text("#groups-note"));
  }

  @Test
  void leadsWithALockCycleAndNamesOwners() throws Exception {
    var first = new ReentrantLock();
    var second = new ReentrantLock();
    var bothHeld = new CountDownLatch(2);
    Goroutine one = scheduler.spawn(HOSTILE, () -> lockBoth(first, second, bothHeld));
    Goroutine other = scheduler.spawn("other", () -> lockBoth(second, first, bothHeld));
    String sentence = "G2 \"other\" waits for ReentrantLock, held by G1 " + SHOWN;
    awaitText("main > :first-child:not([hidden])", sentence);
    assertTrue(text("#cycles .where").startsWith("DebugPageTest.lockBoth DebugPageTest.java:"));

    browser.click("#cycles .link");
    awaitText("#groups-note", "1 in 1 group");
    assertEquals("waits for ReentrantLock, held by G2 \"other\"", text("#groups .owner"));
    browser.click("#groups .owner .link");
    awaitText("#groups .who", "G2 \"other\"");

    one.cancel();
    other.cancel();
    browser.await("document.querySelector('#cycles-panel').hidden");
  }

  private static void lockBoth(Lock outer, Lock inner, CountDownLatch bothHeld)
      throws InterruptedException {
    outer.lock();
    try {
      bothHeld.countDown();
      bothHeld.await();
      inner.lockInterruptibly();
      inner.unlock();
    } finally {
      outer.unlock();
    }
  }

  @Test
  void provesALeak() throws Exception {
    Await.parked(scheduler.spawn("reachable", this::listen));
    leakAndCheck();
    assertEquals("1 in 1 group", text("#leaks-note"));
    awaitText("#leaks .badge", "chan send (leaked)");
    awaitText("#leaks .stack", SHOWN);
  }

  @Test
  void provesALeakInTheJdkOnlyWhenAsked() throws Exception {
    scheduler.spawn("latched", () -> new CountDownLatch(1).await());
    awaitWaiting(1);
    finish("#check");
    assertEquals("None proven", text("#leaks-note"));
    browser.click("#jdk-waits");
    checkUntilProven();
    assertTrue(text("#leaks .badge").contains("(CountDownLatch) (leaked)"), text("#leaks"));
  }

  private void leakAndCheck() throws Exception {
    scheduler.spawn(HOSTILE, () -> Chan.unbuffered().send("unheard"));
    checkUntilProven();
  }

  private static void checkUntilProven() throws Exception {
    do {
      finish("#check");
    } while (text("#leaks-note").equals("None proven"));
  }

  @Test
  void drawsACpuProfileAndOffersItsFile() throws Exception {
    leakAndCheck();
    scheduler.spawn(() -> labelled("state", "Ohio", DebugPageTest::compute));
    browser.choose("#profile-seconds", "1");
    do {
      finish("#cpu");
    } while (!text("#heaviest").contains("DebugPageTest.compute"));
    assertTrue(texts("#flame .own").contains("DebugPageTest.compute"));
    assertTrue(text("#label").contains("state=Ohio"), text("#label"));
    assertFalse(text("#flame").contains("Ohio"));
    assertTrue(text("#profile-note").contains("of CPU time in 1 s"), text("#profile-note"));
    assertEquals("go tool pprof -http=: cpu.pb.gz", text("#profile-command"));
    assertEquals("1 in 1 group", text("#leaks-note"));

    // The page may not fetch even its own blob, so the file is read as a user gets it.
    Path file = downloads.resolve("cpu.pb.gz");
    browser.call(
        "Page.setDownloadBehavior",
        Map.of("behavior", "allow", "downloadPath", downloads.toString()));
    browser.click("#profile-file");
    Await.until(() -> Files.exists(file));
    try (var in = new GZIPInputStream(Files.newInputStream(file))) {
      assertTrue(new String(in.readAllBytes(), ISO_8859_1).contains("DebugPageTest.compute"));
    }
  }

  private static void compute() {
    while (!Thread.currentThread().isInterrupted()) {
      Thread.onSpinWait();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"#block", "#mutex"})
  void drawsAWaitProfileThatCanBeZoomedAndFiltered(String button) throws Exception {
    var mutex = new Mutex();
    scheduler.spawn(() -> labelled("tenant", HOSTILE, () -> pay(mutex)));
    scheduler.spawn(() -> labelled("tenant", "acme", () -> refund(mutex)));
    browser.choose("#profile-seconds", "1");
    finish(button);
    List<String> both = List.of("DebugPageTest.pay", "DebugPageTest.refund");
    assertTrue(texts("#flame button").containsAll(both), text("#flame"));

    browser.click("#flame [title*=\".pay \"]");
    assertFalse(text("#flame").contains("DebugPageTest.refund"));
    browser.press("ArrowDown");
    assertTrue(text("#flame-caption").startsWith("io.gmp.apps.DebugPageTest.contend · "));
    browser.press("Escape");
    assertTrue(texts("#flame button").containsAll(both));

    browser.type("#highlight", "REFUND");
    assertTrue(texts("#flame .dim").contains("DebugPageTest.pay"));
    assertFalse(texts("#flame .dim").contains("DebugPageTest.refund"));
    browser.choose("#label", "tenant=" + HOSTILE);
    assertEquals(
        List.of("DebugPageTest.pay"),
        texts("#flame button").stream().filter(both::contains).toList());
  }

  private static void pay(Mutex mutex) throws InterruptedException {
    contend(mutex);
  }

  private static void refund(Mutex mutex) throws InterruptedException {
    contend(mutex);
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
  void aRecordingShowsItsProgressAndCanBeCancelled() throws Exception {
    browser.choose("#profile-seconds", "30");
    browser.click("#block");
    awaitText("#profile-note", " s left");
    browser.await("document.querySelector('.busy > progress').value > 0");
    browser.click("#profile-cancel");
    awaitText("#profile-note", "Cancelled");
    assertEquals("block", browser.evaluate("document.activeElement.id").asText());
    browser.choose("#profile-seconds", "1");
    finish("#mutex");
    assertTrue(text("#profile-note").startsWith("No wait for a mutex ended in 1 s"));
  }

  @Test
  void droppedProfilesFreeTheirPlaces() throws Exception {
    browser.evaluate(
        """
        (async () => {
          const dropper = new AbortController();
          await Promise.all(['block?', 'mutex?', 'block?debug=1&', 'mutex?debug=1&'].map(route =>
              fetch(`/debug/pprof/${route}seconds=300`, {signal: dropper.signal})));
          dropper.abort();
        })()
        """);
    Await.parked(scheduler.spawn(this::listen));
    finish("#refresh");
    assertEquals("1 in 1 group", text("#groups-note"));
    finish("#check");
    assertEquals("None proven", text("#leaks-note"));
  }

  @Test
  void listsTheRoutesWithoutTheSlash() throws Exception {
    browser.open(server.uri().resolve("/debug/pprof"));
    assertTrue(text("body").startsWith("GET"), text("body"));
    browser.open(BLANK);
    browser.complaints.removeIf(complaint -> complaint.contains("favicon"));
  }

  @Test
  void drawsATraceThatCanBeZoomedAndPointedAt() throws Exception {
    scheduler.maxProcs(1);
    scheduler
        .lane("<i>")
        .build()
        .spawn(HOSTILE, () -> labelled("tenant", "<b>", DebugPageTest::tick));
    do {
      finish("#record");
      assertTrue(text("#trace-note").contains("event"), text("#trace-note"));
      for (double across = 0.2; across < 1 && !text("#pointed").contains(SHOWN); across += 0.02) {
        browser.mouse("mouseMoved", "#timeline", across, 30, Map.of());
      }
    } while (!text("#pointed").contains(SHOWN));
    assertTrue(text("#pointed").endsWith(" · lane=<i> · tenant=<b>"), text("#pointed"));

    String whole = picture();
    browser.mouse("mouseWheel", "#timeline", 0.5, 30, Map.of("deltaX", 0, "deltaY", -100));
    browser.await("document.querySelector('#timeline').toDataURL() !== '" + whole + "'");
    String nearer = picture();
    browser.click("#zoom-in");
    assertNotEquals(nearer, picture());
    browser.click("#zoom-all");
    assertEquals(whole, picture());
  }

  @Test
  void clearsOrMarksWhatIsFromBeforeARestart() throws Exception {
    for (int i = 0; i < 20; i++) {
      scheduler.spawn(this::listen);
    }
    leakAndCheck();
    browser.choose("#trace-seconds", "0.1");
    finish("#record");
    finish("#refresh");
    awaitText(".chart small", "peak 2");

    restartWith(Scheduler.builder().build());
    assertEquals("", text("#leaks"));
    assertEquals("Not checked since the restart", text("#leaks-note"));
    assertEquals("", text("#groups"));
    assertEquals("peak 0", text(".chart small"));
    assertEquals("from before the restart", text("#trace-stale:not([hidden])"));
  }

  private void restartWith(Scheduler next) throws Exception {
    sawFailedRequests = true;
    int port = server.address().getPort();
    server.close();
    scheduler.close();
    scheduler = next;
    server = DebugServer.start(next, port);
    awaitText(NOTICE, "The program has restarted.");
    awaitText("#groups-note", "No goroutines");
  }

  @Test
  void saysWhenTheSchedulerIsClosed() throws Exception {
    scheduler.close();
    awaitText(NOTICE, "The scheduler is closed.");
    assertEquals("closed", text("#link"));
  }

  @Test
  void saysWhenTheServerIsGone() throws Exception {
    sawFailedRequests = true;
    server.close();
    finish("#refresh");
    assertEquals("The program did not answer", text(".failed"));
    awaitText(NOTICE, "It has ended, or closed its debug server.");
  }

  /** Serves the page until its input ends. */
  static final class Program {
    public static void main(String[] args) throws IOException {
      try (var server = DebugServer.start(Go.scheduler(), Integer.parseInt(args[0]))) {
        System.out.println(server.uri());
        var _ = System.in.read();
      }
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void saysWhenTheProgramIsStoppedUntilItGoesOn() throws Exception {
    sawFailedRequests = true;
    String port = String.valueOf(server.address().getPort());
    server.close();
    Process program = ChildJvm.command(List.of(), Program.class, port).start();
    try {
      assertEquals(server.uri().toString(), program.inputReader().readLine());
      awaitText(NOTICE, "The program has restarted.");
      browser.resize(1280, 400);
      browser.evaluate("scrollTo(0, document.body.scrollHeight)");
      signal("STOP", program);
      awaitText(NOTICE, "The program is not answering. It may be stopped");
      assertTrue(browser.evaluate("document.title").asText().startsWith("[not answering]"));
      assertTrue(
          browser
              .evaluate("scrollY > 0 && document.elementFromPoint(5, 5).id === 'notice'")
              .asBoolean());
      signal("CONT", program);
      awaitText("#link", "live");
    } finally {
      program.destroyForcibly().waitFor();
      browser.resize(1280, 900);
    }
  }

  private static void signal(String name, Process process) throws Exception {
    String kill = "kill -" + name + " " + process.pid();
    assertEquals(0, new ProcessBuilder("sh", "-c", kill).start().waitFor());
  }

  private static void labelled(String key, String value, Body body) throws Exception {
    Go.withLabel(
        key,
        value,
        () -> {
          body.execute();
          return null;
        });
  }

  private void listen() throws InterruptedException {
    silent.receive();
  }

  private static void tick() throws InterruptedException {
    while (true) {
      Go.sleep(Duration.ofMillis(1));
    }
  }

  private static String picture() throws Exception {
    return browser.evaluate("document.querySelector('#timeline').toDataURL()").asText();
  }
}
