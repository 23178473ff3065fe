package io.gmp.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.diag.LeakCheckExtension;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * Has JUnit run classes that use {@link LeakCheckExtension}. The build itself leaves them alone.
 */
class NoLeaksTest {
  @ExtendWith(LeakCheckExtension.class)
  static class CheckoutTest {
    private static Goroutine sleeper;

    @Test
    void tidy() {
      Go.spawn(() -> Go.sleep(Duration.ofMillis(20)));
    }

    @Test
    void leaky() {
      sleeper = Go.spawn("sleeper", () -> Go.sleep(Duration.ofDays(1)));
    }

    @AfterAll
    static void stop() {
      sleeper.cancel();
    }
  }

  static class OwnScheduler {
    private static final Scheduler SCHEDULER = Scheduler.builder().build();

    @RegisterExtension
    static final LeakCheckExtension LEAKS = new LeakCheckExtension(SCHEDULER, Duration.ZERO);

    @Test
    void tidy() throws InterruptedException {
      SCHEDULER.run(() -> {});
    }

    @Test
    void leaky() {
      Goroutine sleeper = SCHEDULER.spawn("sleeper", () -> Go.sleep(Duration.ofDays(1)));
      while (sleeper.state() != Goroutine.State.WAITING) {
        Go.gosched();
      }
    }

    @AfterAll
    static void stop() {
      SCHEDULER.close();
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {CheckoutTest.class, OwnScheduler.class})
  void onlyTheTestThatLeavesAGoroutineFails(Class<?> tests) {
    var listener = new SummaryGeneratingListener();
    var request = LauncherDiscoveryRequestBuilder.request().selectors(selectClass(tests)).build();
    LauncherFactory.create().execute(request, listener);
    TestExecutionSummary summary = listener.getSummary();
    assertEquals(1, summary.getTestsSucceededCount());
    assertEquals(1, summary.getTotalFailureCount());
    TestExecutionSummary.Failure failure = summary.getFailures().getFirst();
    assertEquals("leaky()", failure.getTestIdentifier().getDisplayName());
    String message = failure.getException().getMessage();
    assertTrue(message.contains("\"sleeper\""), message);
  }
}
