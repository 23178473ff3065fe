package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.sync.WaitGroup;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded trees of goroutines that wait in every way the engine knows. Each must run once. */
final class StressTest {
  private static final int GOROUTINES = 30_000;
  private static final int SEEDS = Integer.getInteger("stress.seeds", 3);

  private final Object monitor = new Object();
  private AtomicIntegerArray runs;
  private boolean resizes;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 8, 64})
  void everyGoroutineRunsExactlyOnce(int procs) throws Exception {
    for (long seed = 0; seed < SEEDS; seed++) {
      resizes = seed % 3 == 2;
      runTree(procs, seed);
    }
  }

  private void runTree(int procs, long seed) throws Exception {
    runs = new AtomicIntegerArray(GOROUTINES);
    List<Throwable> panics = new CopyOnWriteArrayList<>();
    try (Scheduler scheduler =
        Scheduler.builder().maxProcs(procs).onPanic((unused, t) -> panics.add(t)).build()) {
      scheduler.run(() -> node(0, GOROUTINES, new SplittableRandom(seed)));
      assertEquals(List.of(), panics, "seed " + seed);
      for (int i = 0; i < GOROUTINES; i++) {
        assertEquals(1, runs.get(i), "seed " + seed);
      }
      assertEquals(0, scheduler.numGoroutine(), "seed " + seed);
    }
  }

  private void node(int from, int to, SplittableRandom random) throws Exception {
    runs.incrementAndGet(from);
    WaitGroup children = new WaitGroup();
    int widest = random.nextBoolean() ? 3 : Math.max(1, (to - from) / 3);
    for (int start = from + 1; start < to; ) {
      int first = start;
      int end = Math.min(to, first + 1 + random.nextInt(widest));
      SplittableRandom own = random.split();
      children.spawn(() -> node(first, end, own));
      start = end;
    }
    disturb(random);
    children.await();
  }

  private void disturb(SplittableRandom random) throws Exception {
    switch (random.nextInt(60)) {
      case 0, 1, 2 -> Go.gosched();
      case 3, 4 -> Go.sleep(Duration.ofNanos(random.nextInt(300_000)));
      case 5 -> Thread.sleep(Duration.ofNanos(random.nextInt(300_000)));
      case 6 -> Go.blocking(() -> random.nextInt());
      case 7 -> assertEquals(7, Go.async(() -> 7).await());
      case 8 -> LockSupport.unpark(Thread.currentThread());
      case 9 -> {
        synchronized (monitor) {
          Go.gosched();
        }
      }
      case 10 -> {
        Goroutine sleeper = Go.spawn(() -> Go.sleep(Duration.ofDays(1)));
        sleeper.join(Duration.ofNanos(random.nextInt(20_000)));
        sleeper.cancel();
        sleeper.join();
      }
      case 11 -> rarely(random);
      default -> {}
    }
  }

  private void rarely(SplittableRandom random) throws InterruptedException {
    int choice = random.nextInt(10);
    if (choice == 0) {
      Go.lockOSThread();
      Go.gosched();
      Go.sleep(Duration.ofNanos(50_000));
      if (random.nextBoolean()) {
        Go.unlockOSThread();
      }
    } else if (choice == 1 && resizes) {
      Go.maxProcs(1 + random.nextInt(8));
    }
  }
}
