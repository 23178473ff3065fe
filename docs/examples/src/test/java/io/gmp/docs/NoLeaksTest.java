package io.gmp.docs;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.diag.LeakCheck;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Shows {@link LeakCheck} as a JUnit extension. */
@ExtendWith(NoLeaksTest.NoLeaks.class)
class NoLeaksTest {
  static class NoLeaks implements BeforeEachCallback, AfterEachCallback {
    private LeakCheck check;

    @Override
    public void beforeEach(ExtensionContext context) {
      check = LeakCheck.start(Go.scheduler());
    }

    @Override
    public void afterEach(ExtensionContext context) {
      check.close();
    }
  }

  /** The goroutine that this leaves behind ends while the extension waits. */
  @Test
  void aLeftoverGoroutineFailsTheTest() {
    NoLeaks inner = new NoLeaks();
    inner.beforeEach(null);
    Goroutine sleeper = Go.spawn("sleeper", () -> Go.sleep(Duration.ofDays(1)));
    AssertionError failure = assertThrows(AssertionError.class, () -> inner.afterEach(null));
    assertTrue(failure.getMessage().contains("\"sleeper\""), failure.getMessage());
    sleeper.cancel();
  }
}
