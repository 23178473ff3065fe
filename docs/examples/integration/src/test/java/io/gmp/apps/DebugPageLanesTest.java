package io.gmp.apps;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.chan.Chan;
import io.gmp.testing.Await;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What the debug page shows of lanes. */
class DebugPageLanesTest extends OpenPage {
  private static final String FIRST_NAME = "#lanes .link";

  /** Defines a function for the heights of the rows' colours in one column of the chart. */
  private static final String BANDS =
      """
      window.bands = fromRight => {
        const chart = document.querySelector('#shares');
        const column = chart.getContext('2d').getImageData(chart.width - fromRight, 0, 1, chart.height).data;
        const heights = {};
        for (const name of document.querySelectorAll('#lanes .link')) {
          const colour = getComputedStyle(name, '::before').backgroundColor;
          heights[name.textContent] = 0;
          for (let i = 0; i < column.length; i += 4) {
            heights[name.textContent] += colour === `rgb(${column.slice(i, i + 3).join(', ')})`;
          }
        }
        return heights;
      }
      """;

  private final Chan<String> silent = Chan.unbuffered();

  @Test
  void showsNothingOfLanesUnlessThereAreSome() throws Exception {
    Await.parked(scheduler.spawn(this::listen));
    finish("#refresh");
    assertFalse(mentionsLanes());
    Lane lane = scheduler.lane("api").build();
    awaitText("#lanes-note", "2 lanes");
    assertTrue(mentionsLanes());
    lane.close();
    browser.await("document.querySelector('#lanes-panel').hidden");
    assertFalse(mentionsLanes());
  }

  private static boolean mentionsLanes() throws Exception {
    return browser.evaluate("/\\blanes?\\b/i.test(document.body.innerText)").asBoolean();
  }

  @Test
  void showsALanesFiguresAndFindsItsGoroutines() throws Exception {
    Lane full = scheduler.lane(HOSTILE).weight(300).maxProcs(2).limit(3).maxWaiting(2).build();
    for (int i = 0; i < 5; i++) {
      full.spawn(this::listen);
    }
    assertThrows(RejectedExecutionException.class, () -> full.spawn(this::listen));
    // Both names are cut to the same text, where a surrogate pair would be split.
    for (String end : List.of("a", "b")) {
      scheduler.lane("x".repeat(199) + "😀" + end).background().build().spawn(this::listen);
    }
    scheduler.spawn(this::listen);
    awaitWaiting(8);

    browser.choose("#lane-order", "By rejected");
    awaitText("#lanes-note", "4 lanes");
    browser.await(
        "[...document.querySelector('#lanes tr').cells].slice(3)"
            + ".map(cell => `${cell.dataset.title} ${cell.textContent}`).join()"
            + " === 'Goroutines 3,Runnable 0,Waiting 2,Rejected 1'");
    assertEquals(
        List.of("weight 300, at most 2 Ps", "weight 100", "background", "background"),
        texts("#lanes .note"));
    String shown = "</script><img src=x onerror='hacked=1'>\"\\\\u000a\\u202e";
    assertEquals(shown, text(FIRST_NAME));

    finish("#refresh");
    assertEquals("lane=" + shown + " ×3", text("#groups .of-lane"));
    assertFinds("5 in 2 groups", FIRST_NAME);
    assertEquals(List.of("lane=" + shown, "lane=" + shown), texts("#groups summary .of-lane"));
    assertFinds("1 in 1 group", "#lanes tr:nth-child(2) .link");
    assertEquals(List.of(), texts("#groups .of-lane"));
    assertFinds("2 in 1 group", "#lanes tr:nth-child(3) .link");
    browser.type("#search", "ONERROR");
    awaitText("#groups-note", "5 in 2 groups");
  }

  private static void assertFinds(String summary, String link) throws Exception {
    browser.click(link);
    awaitIdle("#refresh");
    assertEquals(summary, text("#groups-note"));
  }

  @Test
  void chartsEachLanesShareOverTime() throws Exception {
    scheduler.maxProcs(1);
    browser.evaluate(BANDS);
    Goroutine heavy = scheduler.lane("heavy").weight(300).build().spawn(this::compute);
    scheduler.lane("light").build().spawn(this::compute);
    awaitText("#lanes-note", "3 lanes");
    // The chart's 100% is 127 pixels high.
    String threeToOne = "b.light > 15 && b.heavy > 2 * b.light && b.heavy < 4 * b.light";
    browser.await("(b => " + threeToOne + ")(bands(2))");
    assertEquals(List.of("heavy", "light", "default"), texts(FIRST_NAME));

    heavy.cancel();
    browser.await("(b => b.heavy === 0 && b.light > 70)(bands(2))");
    String columns = "Array.from({length: 300}, (_, x) => bands(x))";
    assertTrue(browser.evaluate(columns + ".some(b => " + threeToOne + ")").asBoolean());
    browser.complaints.removeIf(complaint -> complaint.contains("willReadFrequently"));
  }

  private void compute() {
    while (!Thread.currentThread().isInterrupted()) {
      for (long end = System.nanoTime() + 200_000; end - System.nanoTime() > 0; ) {
        Thread.onSpinWait();
      }
      Go.gosched();
    }
  }

  @Test
  void staysUsableWithAThousandLanes() throws Exception {
    List<Lane> tenants = new ArrayList<>();
    for (int i = 0; i < 1_000; i++) {
      tenants.add(scheduler.lane("tenant-" + i).maxProcs(1).build());
      tenants.getLast().spawn(this::listen);
    }
    tenants.get(707).spawn(this::listen);
    awaitWaiting(1_001);
    awaitText("#lanes-note", "1,001 lanes, the first 20 shown");
    assertEquals(20, texts("#lanes tr").size());
    browser.choose("#lane-order", "By goroutines");
    awaitText(FIRST_NAME, "tenant-707");
    browser.type("#lane-filter", "NT-99");
    assertEquals("11 of 1,001 lanes", text("#lanes-note"));
    finish("#refresh");
    assertEquals("997 more lanes", text("#groups summary .chips > .note"));
    browser.click("#groups summary b");
    awaitText("#groups .stack", "988 more lanes");

    // A lane that is held up takes the lead, and a row that it passes keeps the focus.
    browser.choose("#lane-order", "By rejected");
    browser.evaluate("document.querySelector('" + FIRST_NAME + "').focus()");
    var stop = new AtomicBoolean();
    try {
      for (int i = 0; i < 2; i++) {
        tenants.get(999).spawn(() -> spinUntil(stop));
      }
      awaitText("#lanes tr:first-child .badge:not([hidden])", "held up");
    } finally {
      stop.set(true);
    }
    assertEquals("tenant-999", text(FIRST_NAME));
    assertEquals("tenant-99", browser.evaluate("document.activeElement.textContent").asText());
  }

  private static void spinUntil(AtomicBoolean stop) {
    while (!stop.get()) {
      Thread.onSpinWait();
    }
  }

  @Test
  void aLanesRowWrapsInANarrowWindow() throws Exception {
    Await.parked(scheduler.lane("long".repeat(80)).maxProcs(1).build().spawn(this::listen));
    awaitText("#lanes-note", "2 lanes");
    browser.resize(375, 700);
    try {
      finish("#refresh");
      String cramped =
          "[...document.querySelectorAll('#lanes td, #lanes .link, #shares, .of-lane')]"
              + ".map(part => part.getBoundingClientRect())"
              + ".map(box => box.width < 30 || box.right > 375).join()";
      assertEquals("false,".repeat(15) + "false", browser.evaluate(cramped).asText());
      assertTrue(browser.evaluate("document.documentElement.scrollWidth").asInt() <= 375);
    } finally {
      browser.resize(1280, 900);
    }
  }

  private void listen() throws InterruptedException {
    silent.receive();
  }
}
