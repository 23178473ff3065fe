package io.gmp.diag;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.chan.Select;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.time.Ticker;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LeakCheckTest {
  private static final Duration BRIEF = Duration.ofMillis(20);
  private static final Duration DAY = Duration.ofDays(1);

  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();

  @AfterEach
  void close() {
    scheduler.close();
  }

  private static void assertReports(LeakCheck check, String... texts) {
    String report = assertThrows(AssertionError.class, check::close).getMessage();
    for (String text : texts) {
      assertTrue(report.contains(text), report);
    }
  }

  @Test
  void itWaitsForNewGoroutinesAndIgnoresOldOnes() {
    scheduler.spawn(() -> Go.sleep(DAY));
    LeakCheck check = LeakCheck.start(scheduler, DAY);
    Goroutine slow = scheduler.spawn(() -> Go.sleep(BRIEF));
    Thread.currentThread().interrupt();
    check.close();
    assertTrue(Thread.interrupted());
    Await.until(() -> slow.state() == Goroutine.State.DEAD);
    assertEquals(1, scheduler.numGoroutine());
  }

  @Test
  void theGoroutineThatClosesItIsNoLeak() throws InterruptedException {
    LeakCheck check = LeakCheck.start(scheduler, DAY);
    scheduler.run(check::close);
    assertEquals(0, scheduler.numGoroutine());
  }

  private static void pollForEver() throws InterruptedException {
    Select select = new Select();
    select.receive(Ticker.start(Duration.ofMillis(1)).chan());
    while (true) {
      select.await();
    }
  }

  @Test
  void itFindsWhatNoProofCanASelectLoopWithNoExitAndAReadWithNoDeadline() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket server = new ServerSocket(0, 1, loopback);
        Socket socket = new Socket(loopback, server.getLocalPort())) {
      LeakCheck check = LeakCheck.start(scheduler, BRIEF);
      Await.parked(scheduler.spawn("poller", LeakCheckTest::pollForEver));
      Await.parked(scheduler.spawn("reader", () -> socket.getInputStream().read()));
      assertEquals(List.of(), Diagnostics.of(scheduler).leaks());
      assertReports(
          check, "2 goroutines left over", "\"poller\" [", ".pollForEver(", "\"reader\" [IO wait");
      check.close();
      scheduler.close();
    }
  }

  @Test
  void aLeakThatWasProvenMeanwhileStillCountsButAnEarlierOneDoesNot() {
    Diagnostics diagnostics = Diagnostics.of(scheduler);
    scheduler.spawn("earlier", () -> Chan.unbuffered().receive());
    Await.until(() -> diagnostics.leaks().size() == 1);
    LeakCheck check = LeakCheck.start(scheduler, DAY);
    scheduler.spawn("proven", () -> Chan.unbuffered().receive());
    Await.until(() -> diagnostics.leaks().size() == 2);
    assertReports(check, "1 goroutine left over", "\"proven\" [chan receive (leaked)");
  }

  @Test
  void goroutinesThatHaveNotStartedCountAndACrowdIsGrouped() {
    try (Scheduler wedged = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build();
        Hogs hogs = new Hogs()) {
      wedged.spawn(hogs::spin);
      hogs.awaitStarted(1);
      wedged.spawn("old", () -> {});
      LeakCheck check = LeakCheck.start(wedged, Duration.ZERO);
      for (int i = 0; i < 500; i++) {
        wedged.spawn(() -> {});
      }
      assertReports(check, "500 goroutines left over:\n\n500 goroutines [runnable, not started]");
    }
  }
}
