package io.gmp.adoption;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.diag.Diagnostics;
import io.gmp.diag.GoroutineInfo;
import io.gmp.testing.Await;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

/** Diagnostics see an adopted thread as they do any goroutine. */
final class AdoptedDiagnosticsTest {
  @Test
  void allChecksPass() throws Exception {
    Adopting.assertAllPass(Checks.class, "-XX:TieredStopAtLevel=1");
  }

  static final class Checks {
    private static Diagnostics awaitOneWaiting() {
      Diagnostics diagnostics = Diagnostics.of(Go.scheduler());
      Await.until(
          () ->
              Go.numGoroutine() == 1
                  && diagnostics.stats().goroutines(Goroutine.State.WAITING) == 1);
      return diagnostics;
    }

    public static void itInheritsLabelsAndShowsTheUsersClass() throws Exception {
      var release = new CountDownLatch(1);
      try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
        Body task = () -> release.await();
        Runnable start = () -> executor.execute(task);
        Go.withLabel("tenant", "acme", () -> Thread.startVirtualThread(start)).join();
        GoroutineInfo info = awaitOneWaiting().goroutines().getFirst();
        release.countDown();
        assertEquals(
            List.of(Map.of("tenant", "acme"), "CountDownLatch", Checks.class.getName()),
            List.of(info.labels(), info.waitsFor(), info.createdBy()));
      }
    }

    public static void itsLeakCanBeProven() {
      Thread.ofVirtual().name("stuck").start(() -> new CompletableFuture<>().join());
      Diagnostics diagnostics = awaitOneWaiting();
      Await.until(() -> !diagnostics.allLeaks().isEmpty());
      assertEquals("stuck", diagnostics.allLeaks().getFirst().name());
    }
  }
}
