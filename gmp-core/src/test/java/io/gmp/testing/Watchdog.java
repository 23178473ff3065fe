package io.gmp.testing;

import io.gmp.internal.sched.EngineDump;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Turns a hung test into a failure with a dump of every scheduler. It interrupts the test, and ends
 * the JVM if that does not help. JUnit finds it by itself, for every test.
 */
public final class Watchdog implements BeforeEachCallback, AfterEachCallback {
  /** The tag of a test that may run for long, and notices a hang by itself. */
  public static final String EXEMPT = "watches-itself";

  private static final long LIMIT_SECONDS = Long.getLong("watchdog.seconds", 60);
  private static final long GRACE_SECONDS = 10;
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(Watchdog.class);
  private static final ScheduledExecutorService CLOCK =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().name("watchdog").daemon().factory());

  private record Alarms(Future<?> bark, Future<?> bite) {}

  @Override
  public void beforeEach(ExtensionContext context) {
    if (context.getTags().contains(EXEMPT)) {
      return;
    }
    Thread test = Thread.currentThread();
    Runnable bark =
        () -> {
          System.err.println("HUNG: " + context.getUniqueId() + "\n" + EngineDump.ofAll(test));
          test.interrupt();
        };
    Runnable bite = () -> Runtime.getRuntime().halt(1);
    context
        .getStore(NAMESPACE)
        .put(
            Alarms.class,
            new Alarms(
                CLOCK.schedule(bark, LIMIT_SECONDS, TimeUnit.SECONDS),
                CLOCK.schedule(bite, LIMIT_SECONDS + GRACE_SECONDS, TimeUnit.SECONDS)));
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Alarms alarms = context.getStore(NAMESPACE).remove(Alarms.class, Alarms.class);
    if (alarms == null) {
      return;
    }
    alarms.bite().cancel(false);
    if (!alarms.bark().cancel(false)) {
      Thread.interrupted();
      throw new AssertionError("hung for " + LIMIT_SECONDS + " s; the dump is on stderr");
    }
  }
}
