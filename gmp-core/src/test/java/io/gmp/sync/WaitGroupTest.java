package io.gmp.sync;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.testing.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class WaitGroupTest {
  private final WaitGroup group = new WaitGroup();
  private final AtomicInteger handled = new AtomicInteger();

  @AutoClose
  private final Scheduler scheduler =
      Scheduler.builder().maxProcs(2).onPanic((unused, unused2) -> handleSlowly()).build();

  private void handleSlowly() {
    LockSupport.parkNanos(5_000_000);
    handled.incrementAndGet();
  }

  @Test
  void waitsUntilTheCountIsZero() throws Exception {
    group.await();
    group.add(3);
    group.done();
    assertFalse(group.await(Duration.ZERO));
    assertFalse(scheduler.call(() -> group.await(Duration.ofMillis(2))));
    group.add(-2);
    assertTrue(group.await(Duration.ZERO));
  }

  @Test
  void aNegativeCountIsRefusedAndChangesNothing() throws Exception {
    assertThrows(IllegalStateException.class, group::done);
    group.add(1);
    Goroutine waiter = scheduler.spawn(() -> group.await());
    Await.parked(waiter);
    Exception e = assertThrows(IllegalStateException.class, () -> group.add(-2));
    assertEquals("negative WaitGroup counter", e.getMessage());
    assertFalse(group.await(Duration.ZERO));
    group.done();
    waiter.join();
  }

  @Test
  void theCountDoesNotWrapAround() throws Exception {
    group.add(Integer.MAX_VALUE);
    group.add(Integer.MAX_VALUE);
    group.add(2);
    group.add(Integer.MIN_VALUE);
    assertFalse(group.await(Duration.ZERO));
    group.add(Integer.MIN_VALUE);
    assertTrue(group.await(Duration.ZERO));
  }

  @Test
  void aWaiterThatLeavesDoesNotDisturbTheOthers() throws Exception {
    group.add(1);
    List<Goroutine> waiters =
        Stream.generate(() -> scheduler.spawn(() -> group.await())).limit(3).toList();
    waiters.forEach(Await::parked);
    waiters.get(1).cancel();
    waiters.get(1).join();
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, group::await);
    assertEquals(2, scheduler.numGoroutine());
    group.done();
    waiters.get(0).join();
    waiters.get(2).join();
  }

  @Test
  void aWaiterIsReleasedEvenIfTheNextRoundHasBegun() throws Exception {
    group.add(1);
    Goroutine waiter = scheduler.spawn(() -> group.await());
    Await.parked(waiter);
    group.done();
    group.add(1);
    waiter.join();
    assertFalse(group.await(Duration.ZERO));
  }

  @Test
  void eachOfManyRoundsSeesWhatItsGoroutinesWrote() throws Exception {
    int[] slots = new int[4];
    scheduler.run(
        () -> {
          for (int round = 1; round <= 5_000; round++) {
            IntStream.range(0, slots.length).forEach(i -> group.spawn(() -> slots[i]++));
            group.await();
            assertEquals(round * slots.length, Arrays.stream(slots).sum());
          }
        });
  }

  @Test
  void spawnCountsDownAfterAnExitAndAfterThePanicHandler() throws Exception {
    scheduler.run(
        () -> {
          group.spawn(Go::exit);
          group.spawn(
              () -> {
                throw new IOException();
              });
          group.await();
          assertEquals(1, handled.get());
          assertEquals(1, Go.numGoroutine());
        });
  }

  @Test
  void aSpawnThatFailsLeavesTheCountAlone() throws Exception {
    assertThrows(NullPointerException.class, () -> group.spawn(null));
    AtomicInteger spawns = new AtomicInteger();
    try (Scheduler onlyOne =
        Scheduler.builder()
            .propagate(body -> spawns.getAndIncrement() == 0 ? body : null)
            .build()) {
      onlyOne.run(() -> assertThrows(NullPointerException.class, () -> group.spawn(() -> {})));
    }
    assertTrue(group.await(Duration.ZERO));
  }
}
