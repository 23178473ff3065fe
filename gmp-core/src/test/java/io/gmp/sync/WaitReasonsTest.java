package io.gmp.sync;

import static io.gmp.sync.Goroutines.onOneP;
import static io.gmp.sync.Goroutines.park;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.context.Context;
import io.gmp.diag.Diagnostics;
import io.gmp.diag.GoroutineInfo;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Every wait in this package is the engine's own, and shows in a dump under Go's name for it. */
class WaitReasonsTest {
  private static void assertWaitsAs(String reason, Body wait) throws InterruptedException {
    long id = park(wait).goroutine().id();
    List<String> reasons =
        Diagnostics.of(Go.scheduler()).goroutines().stream()
            .filter(info -> info.id() == id)
            .map(GoroutineInfo::waitReason)
            .toList();
    assertEquals(List.of(reason), reasons);
  }

  @Test
  void locks() throws InterruptedException {
    onOneP(
        () -> {
          var monitor = new Mutex();
          monitor.lock();
          assertWaitsAs("sync.Cond.Wait", monitor.newCondition()::await);
          var mutex = new Mutex();
          mutex.lock();
          assertWaitsAs("sync.Mutex.Lock", mutex::lockInterruptibly);
          var rw = new RWMutex();
          rw.readLock().lock();
          assertWaitsAs("sync.RWMutex.Lock", rw.writeLock()::lockInterruptibly);
          assertWaitsAs("sync.RWMutex.RLock", rw.readLock()::lockInterruptibly);
          assertWaitsAs("semacquire", () -> new WeightedSemaphore(1).acquire(2));
        });
  }

  @Test
  void groups() throws InterruptedException {
    onOneP(
        () -> {
          Body forEver = Context.background().withCancel().done()::receive;
          assertWaitsAs("chan receive", forEver);
          var group = ErrGroup.of(Context.background(), 1);
          group.spawn(forEver);
          assertWaitsAs("semacquire", () -> group.spawn(forEver));
          assertWaitsAs("sync.WaitGroup.Wait", group::await);
          var flights = new SingleFlight<String, Void>();
          Body flight = () -> flights.call("key", group.context().done()::receive);
          assertWaitsAs("chan receive", flight);
          assertWaitsAs("sync.WaitGroup.Wait", flight);
        });
  }
}
