package io.gmp.sync;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.sim.Simulation;
import io.gmp.testing.Garbage;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PoolTest {
  private final AtomicInteger made = new AtomicInteger();
  private final Queue<Runnable> sweeps = new ArrayDeque<>();

  /** Its collections are the test's calls of {@link #collect}. */
  private final Pool<Integer> pool = new Pool<>(made::incrementAndGet, sweeps::add);

  private void collect() {
    assertEquals(1, sweeps.size());
    sweeps.remove().run();
  }

  @Test
  void anObjectPassesBetweenGoroutinesAndThreads() throws Exception {
    try (var scheduler = Scheduler.builder().maxProcs(4).build()) {
      for (int i = 0; i < 100; i++) {
        scheduler.run(() -> pool.put(pool.get()));
        pool.put(pool.get());
      }
    }
    assertEquals(1, made.get());
  }

  @Test
  void onlyWhatLayUnusedBetweenTwoCollectionsIsDropped() {
    for (int i = 100; i < 200; i++) {
      pool.put(i);
    }
    collect();
    for (int round = 0; round < 3; round++) {
      int newest = pool.get();
      pool.put(pool.get());
      pool.put(newest);
      collect();
    }
    assertEquals(199, pool.get());
    assertEquals(198, pool.get());
    assertEquals(1, pool.get());
    collect();
    assertTrue(sweeps.isEmpty());
  }

  @Test
  void theCollectorEmptiesAnIdlePoolAndThenTakesThePool() {
    Pool<Object> real = new Pool<>(Object::new);
    for (int round = 0; round < 2; round++) {
      Object object = real.get();
      var weak = new WeakReference<>(object);
      real.put(object);
      object = null;
      Garbage.awaitCollected(weak);
    }
    real.put(new Object());
    var weak = new WeakReference<>(real);
    real = null;
    Garbage.awaitCollected(weak);
  }

  @Test
  void noObjectHasTwoUsers() throws Exception {
    Pool<AtomicInteger> users = new Pool<>(AtomicInteger::new, sweep -> Go.spawn(sweep));
    var clashes = new AtomicInteger();
    var all = new WaitGroup();
    for (int i = 0; i < 8; i++) {
      all.spawn(
          () -> {
            for (int round = 0; round < 5_000; round++) {
              AtomicInteger object = users.get();
              clashes.addAndGet(object.getAndIncrement());
              Go.gosched();
              object.decrementAndGet();
              users.put(object);
            }
          });
    }
    all.await();
    assertEquals(0, clashes.get());
  }

  @Test
  void eachSimulationHasObjectsOfItsOwn() throws Exception {
    pool.put(-1);
    Simulation.explore(
        3,
        () -> {
          int fresh = made.get() + 1;
          Go.spawn(() -> pool.put(pool.get())).join();
          assertEquals(fresh, pool.get());
          pool.put(fresh);
        });
    assertEquals(-1, pool.get());
  }

  @Test
  void nullIsRefused() {
    assertThrows(NullPointerException.class, () -> pool.put(null));
    assertThrows(NullPointerException.class, () -> new Pool<>(null));
    assertThrows(NullPointerException.class, new Pool<Object>(() -> null)::get);
  }
}
