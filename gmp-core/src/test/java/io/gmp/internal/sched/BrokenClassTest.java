package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.testing.Logged;
import io.gmp.testing.StubPoller;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A class whose initialiser ran out of memory throws from then on. That ends no thread of ours. */
final class BrokenClassTest {
  private static final Duration LONG_ENOUGH = Duration.ofSeconds(10);

  private final Error broken = new NoClassDefFoundError("for the test");
  private final AtomicInteger failuresLeft = new AtomicInteger(3);

  @Test
  void sysmonCarriesOnAndWarnsOnce() throws Exception {
    Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
    try (Logged logged = new Logged();
        Hogs hogs = new Hogs()) {
      Schedulers.engine(scheduler).netpoll.install(new FailsOnSysmon());
      scheduler.spawn(hogs::spin);
      hogs.awaitStarted(1);
      assertTrue(scheduler.spawn(() -> {}).join(LONG_ENOUGH), "nobody retook the P");
      Await.until(() -> failuresLeft.get() <= 0 && warnings(logged) > 0);
      assertEquals(1, warnings(logged));
    }
    scheduler.close(); // Not after a failure: without sysmon it would never return.
  }

  @Test
  void theStarterCountsItAsARefusal() throws Exception {
    Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
    ThreadStarter threads = Schedulers.engine(scheduler).threads;
    try (Logged logged = new Logged()) {
      threads.starter =
          unused -> {
            threads.starter = null;
            throw broken;
          };
      Goroutine waiting = scheduler.spawn(() -> {});
      assertTrue(waiting.join(LONG_ENOUGH), "nobody started a thread");
      Await.until(() -> warnings(logged) == 1);
    }
    scheduler.close();
  }

  private long warnings(Logged logged) {
    return logged.records().stream().filter(record -> broken.equals(record.getThrown())).count();
  }

  private final class FailsOnSysmon extends StubPoller {
    @Override
    public boolean hasWaiters() {
      if (Thread.currentThread().getName().endsWith("-sysmon")
          && failuresLeft.getAndDecrement() > 0) {
        throw broken;
      }
      return false;
    }
  }
}
