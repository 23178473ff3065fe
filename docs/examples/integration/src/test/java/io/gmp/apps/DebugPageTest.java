package io.gmp.apps;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.diag.DebugServer;
import io.gmp.diag.Diagnostics;
import io.gmp.testing.Await;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses the debug page in a real browser. Most names here would run a script if taken as markup. */
class DebugPageTest {
  private static final String HOSTILE = "</script><img src=x onerror='hacked=1'>\"\\\n\u202e";
  private static final String SHOWN =
      "\"</script><img src=x onerror='hacked=1'>\\\"\\\\\\n\\u202e\"";
  private static final URI BLANK = URI.create("about:blank");
  private static final int CROWD = 30_000;

  private static Chromium browser;

  private final Scheduler scheduler = Scheduler.builder().name(HOSTILE).maxProcs(3).build();
  private final Chan<String> silent = Chan.unbuffered();
  private DebugServer server;

  @BeforeAll
  static void startBrowser(@TempDir Path profile) throws Exception {
    if (!Chromium.isInstalled()) {
      String why = "Skipped the debug page's tests: chromium is not on the PATH.";
      System.out.println(why);
      abort(why);
    }
    browser = new Chromium(profile);
  }

  @AfterAll
  static void closeBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @BeforeEach
  void openPage() throws Exception {
    server = DebugServer.start(scheduler, 0);
    browser.complaints.clear();
    browser.requests.clear();
    browser.open(server.uri());
    awaitText("#link", "live");
    awaitText("#groups-note", "0 in 0 groups");
  }

  @AfterEach
  void nothingWentWrongOrLeftThePage() throws Exception {
    try (scheduler;
        var _ = server) {
      assertEquals("undefined", browser.evaluate("typeof hacked").asText());
      assertEquals(0, browser.evaluate("document.images.length").asInt());
      assertEquals(List.of(), browser.complaints);
      for (String request : browser.requests) {
        assertTrue(
            request.startsWith(server.uri().toString()) || request.matches("(data|about):.*"),
            request);
      }
      browser.open(BLANK);
    }
  }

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

  @Test
  void searchesACrowd() throws Exception {
    for (int i = 0; i < CROWD; i++) {
      scheduler.spawn("one of " + i, this::listen);
    }
    scheduler.spawn(HOSTILE, this::listen);
    Diagnostics diagnostics = Diagnostics.of(scheduler);
    Await.until(() -> diagnostics.stats().goroutines(Goroutine.State.WAITING) == CROWD + 1);

    browser.click("#refresh");
    awaitText("#groups-note", "30,001 in 2 groups");
    awaitText("#unread", "20,001 stacks not read");
    browser.click("#read-all");
    awaitText("#groups-note", "30,001 in 1 group");
    assertEquals("DebugPageTest.listen", text("#groups .where"));

    browser.type("#search", "ONERROR");
    browser.await("document.querySelector('#groups-note').textContent === '1 in 1 group'");
    browser.click("#groups summary");
    awaitText("#groups .stack", SHOWN);
    awaitText("#groups .stack", "DebugPageTest.listenDebugPageTest.java:");
  }

  @Test
  void provesALeak() throws Exception {
    Await.parked(scheduler.spawn("reachable", this::listen));
    scheduler.spawn(HOSTILE, () -> Chan.unbuffered().send("unheard"));
    do {
      browser.click("#check");
      browser.await("!document.querySelector('#check').disabled");
    } while (text("#leaks-note").equals("None proven"));
    assertEquals("1 in 1 group", text("#leaks-note"));
    awaitText("#leaks .badge", "chan send (leaked)");
    awaitText("#leaks .stack", SHOWN);
  }

  @Test
  void drawsATraceThatCanBeZoomedAndPointedAt() throws Exception {
    scheduler.maxProcs(1);
    scheduler.spawn(HOSTILE, DebugPageTest::tick);
    do {
      browser.click("#record");
      browser.await("!document.querySelector('#record').disabled");
      assertTrue(text("#trace-note").contains("event"), text("#trace-note"));
      for (double across = 0.2; across < 1 && !text("#pointed").contains(SHOWN); across += 0.02) {
        browser.mouse("mouseMoved", "#timeline", across, 30, Map.of());
      }
    } while (!text("#pointed").contains(SHOWN));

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
  void saysWhenTheServerIsGone() throws Exception {
    server.close();
    browser.click("#refresh");
    while (!text("#link").equals("not answering") || text(".failed").isEmpty()) {
      Thread.sleep(20);
    }
    browser.open(BLANK);
    browser.complaints.removeIf(complaint -> complaint.contains("net::ERR_"));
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

  private static String text(String selector) throws Exception {
    return browser
        .evaluate("document.querySelector('" + selector + "')?.textContent ?? ''")
        .asText();
  }

  private static void awaitText(String selector, String part) throws Exception {
    while (!text(selector).contains(part)) {
      assertEquals(List.of(), browser.complaints);
      Thread.sleep(20);
    }
  }
}
