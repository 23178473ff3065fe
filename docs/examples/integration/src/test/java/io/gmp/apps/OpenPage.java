package io.gmp.apps;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;

import com.fasterxml.jackson.databind.JsonNode;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.diag.DebugServer;
import io.gmp.diag.Diagnostics;
import io.gmp.testing.Await;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a scheduler, and its debug page in a real browser. */
abstract class OpenPage {
  /** It would run a script if it were taken as markup. */
  static final String HOSTILE = "</script><img src=x onerror='hacked=1'>\"\\\n\u202e";

  static final String SHOWN = "\"</script><img src=x onerror='hacked=1'>\\\"\\\\\\n\\u202e\"";
  static final URI BLANK = URI.create("about:blank");

  static Chromium browser;

  Scheduler scheduler = Scheduler.builder().name(HOSTILE).maxProcs(3).build();
  DebugServer server;
  boolean sawFailedRequests;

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
    awaitText("#groups-note", "No goroutines");
  }

  @AfterEach
  void nothingWentWrongOrLeftThePage() throws Exception {
    try (var _ = scheduler;
        var _ = server) {
      if (sawFailedRequests) {
        browser.complaints.removeIf(complaint -> complaint.contains("net::ERR_"));
      }
      assertEquals("undefined", browser.evaluate("typeof hacked").asText());
      assertEquals(0, browser.evaluate("document.images.length").asInt());
      assertEquals(List.of(), browser.complaints);
      for (String request : browser.requests) {
        assertTrue(
            request.startsWith(server.uri().toString()) || request.matches("(data|about|blob):.*"),
            request);
      }
      browser.open(BLANK);
    }
  }

  void awaitWaiting(int count) {
    Diagnostics diagnostics = Diagnostics.of(scheduler);
    Await.until(() -> diagnostics.stats().goroutines(Goroutine.State.WAITING) == count);
  }

  /** Clicks a button, and waits until what it starts has ended. */
  static void finish(String button) throws Exception {
    browser.click(button);
    awaitIdle(button);
  }

  static void awaitIdle(String button) throws Exception {
    browser.await("document.querySelector('" + button + "').ariaDisabled === 'false'");
  }

  static String text(String selector) throws Exception {
    return browser
        .evaluate("document.querySelector('" + selector + "')?.textContent ?? ''")
        .asText();
  }

  static List<String> texts(String selector) throws Exception {
    return browser
        .evaluate("[...document.querySelectorAll('" + selector + "')].map(e => e.textContent)")
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  static void awaitText(String selector, String part) throws Exception {
    for (String seen = text(selector); !seen.contains(part); seen = text(selector)) {
      try {
        Thread.sleep(20);
      } catch (InterruptedException watchdog) {
        throw new AssertionError(selector + " lacks " + part + ": " + seen + browser.complaints);
      }
    }
  }
}
