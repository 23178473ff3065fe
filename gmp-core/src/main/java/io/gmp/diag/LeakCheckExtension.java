package io.gmp.diag;

import static java.util.Objects.requireNonNull;

import io.gmp.Go;
import io.gmp.Scheduler;
import java.time.Duration;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A JUnit Jupiter extension that fails each test which leaves a goroutine behind. Its {@link
 * LeakCheck} also covers the {@code BeforeEach} and {@code AfterEach} methods. Tests that share a
 * scheduler must not run side by side.
 *
 * {@snippet :
 * @ExtendWith(LeakCheckExtension.class)
 * class CheckoutTest {}
 * }
 */
public final class LeakCheckExtension implements BeforeEachCallback, AfterEachCallback {
  private final Supplier<LeakCheck> start;

  /** Watches the default scheduler, and gives goroutines two seconds to end. */
  public LeakCheckExtension() {
    start = () -> LeakCheck.start(Go.scheduler());
  }

  /**
   * For {@code RegisterExtension}: watches a scheduler, and gives goroutines two seconds to end.
   *
   * @param scheduler the one to watch
   */
  public LeakCheckExtension(Scheduler scheduler) {
    requireNonNull(scheduler, "scheduler");
    start = () -> LeakCheck.start(scheduler);
  }

  /**
   * For {@code RegisterExtension}: watches a scheduler.
   *
   * @param scheduler the one to watch
   * @param grace how long after a test its goroutines have to end; not negative
   */
  public LeakCheckExtension(Scheduler scheduler, Duration grace) {
    requireNonNull(scheduler, "scheduler");
    LeakCheck.checkGrace(grace);
    start = () -> LeakCheck.start(scheduler, grace);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    storeOf(context).put(LeakCheck.class, start.get());
  }

  @Override
  public void afterEach(ExtensionContext context) {
    LeakCheck check = storeOf(context).remove(LeakCheck.class, LeakCheck.class);
    if (check != null) { // JUnit comes here even if an earlier extension kept it from beforeEach.
      check.close();
    }
  }

  private ExtensionContext.Store storeOf(ExtensionContext context) {
    return context.getStore(ExtensionContext.Namespace.create(this));
  }
}
