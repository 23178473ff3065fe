package io.gmp.sim;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.sync.Mutex;
import io.gmp.sync.RWMutex;
import io.gmp.sync.WaitGroup;
import io.gmp.time.Time;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** The clock of a simulation, and {@link Simulation#settle}. */
class VirtualTimeTest {
  private static final Instant EPOCH = Instant.parse("2000-01-01T00:00:00Z");

  @Test
  void aCacheEntryExpiresOnTheNanosecond() throws Exception {
    Simulation.run(
        () -> {
          var cache = new ConcurrentHashMap<>(Map.of("token", "abc"));
          Time.afterFunc(Duration.ofHours(1), () -> cache.remove("token"));

          Go.sleep(Duration.ofHours(1).minusNanos(1));
          Simulation.settle();
          assertEquals("abc", cache.get("token"));

          Go.sleep(Duration.ofNanos(1));
          Simulation.settle();
          assertNull(cache.get("token"));
        });
  }

  @Test
  void theClockStartsIn2000AndMovesOnlyWhenAllAreBlocked() throws Exception {
    Simulation.explore(
        20,
        () -> {
          assertEquals(EPOCH, Time.now());
          Goroutine sleeper = Go.spawn(() -> Go.sleep(ofDays(36_500)));
          for (int i = 0; i < 100; i++) {
            Go.gosched();
          }
          assertEquals(EPOCH, Time.now());
          sleeper.join();
          assertEquals(EPOCH.plus(ofDays(36_500)), Time.now());
        });
  }

  @Test
  void aGoroutineThatWaitsForALockCountsAsBlocked() throws Exception {
    List<Supplier<Lock>> locks =
        List.of(Mutex::new, () -> new RWMutex().writeLock(), ReentrantLock::new);
    for (Supplier<Lock> kind : locks) {
      Simulation.explore(
          20,
          () -> {
            Lock lock = kind.get();
            var group = new WaitGroup();
            for (int i = 0; i < 3; i++) {
              group.spawn(
                  () -> {
                    lock.lock();
                    try {
                      Go.sleep(ofMinutes(1));
                    } finally {
                      lock.unlock();
                    }
                  });
            }
            group.await();
            assertEquals(EPOCH.plus(ofMinutes(3)), Time.now());
          });
    }
  }

  @Test
  void settleWaitsForTheOthersAndLetsNoTimePass() throws Exception {
    Simulation.explore(
        50,
        () -> {
          var arrived = new AtomicInteger();
          var group = new WaitGroup();
          for (int i = 0; i < 5; i++) {
            group.spawn(
                () -> {
                  Go.gosched();
                  arrived.incrementAndGet();
                  Go.sleep(ofNanos(1));
                  arrived.incrementAndGet();
                });
          }
          Simulation.settle();
          assertEquals(5, arrived.get());
          assertEquals(EPOCH, Time.now());
          group.await();
        });
  }

  @Test
  void onlyOneMaySettleAndAnInterruptEndsItsWait() throws Exception {
    Simulation.explore(
        50,
        () -> {
          Goroutine first =
              Go.spawn(() -> assertThrows(InterruptedException.class, Simulation::settle));
          while (first.state() != Goroutine.State.WAITING) {
            Go.gosched();
          }
          assertThrows(IllegalStateException.class, Simulation::settle);
          first.cancel();
          first.join();
          Simulation.settle();
        });
  }

  @Test
  void timeEndsWithTheBody() throws Exception {
    var fired = new AtomicBoolean();
    Simulation.run(() -> Time.afterFunc(ofNanos(1), () -> fired.set(true)));
    assertFalse(fired.get());
  }

  @Test
  void realTimeGoesOnOutside() throws Exception {
    Simulation.run(() -> Go.sleep(ofDays(1)));
    assertTrue(Time.now().isAfter(EPOCH.plus(ofDays(9000))));
  }
}
