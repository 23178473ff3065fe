package io.gmp.internal.timer;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TimerHeapTest {
  private final List<Probe> fired = new ArrayList<>();

  /** The model: each pending timer's time. */
  private final Map<Probe, Long> pending = new HashMap<>();

  private TimerHeap heap = new TimerHeap();

  private class Probe extends Timer {
    @Override
    protected void fire(long now) {
      fired.add(this);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 40, 600})
  void agreesWithAModel(int population) {
    SplittableRandom random = new SplittableRandom(population);
    List<Probe> timers = Stream.generate(Probe::new).limit(population).toList();
    for (int step = 0; step < 20_000; step++) {
      Probe timer = timers.get(random.nextInt(population));
      // Alternate phases make the arrays grow and shrink.
      int adds = step / 2_000 % 2 == 0 ? 90 : 5;
      int choice = random.nextInt(100);
      if (choice < adds) {
        restart(timer, random.nextInt(2 * population));
      } else if (choice < 95) {
        assertEquals(pending.remove(timer) != null, timer.stop());
      } else if (choice < 99) {
        fireDue(random.nextInt(2 * population), random.nextInt(8));
      } else {
        moveToNewHeap();
      }
      assertEquals(pending.size(), heap.size());
      assertEquals(pending.values().stream().reduce(Timer.NEVER, Math::min), heap.earliest());
    }
    fireDue(Timer.NEVER - 1, Integer.MAX_VALUE);
    assertEquals(Timer.NEVER, heap.earliest());
  }

  private void restart(Probe timer, long when) {
    assertEquals(pending.put(timer, when) != null, timer.stop());
    assertTrue(heap.add(timer, when));
  }

  private void fireDue(long now, int limit) {
    List<Long> due = pending.values().stream().filter(t -> t <= now).sorted().limit(limit).toList();
    assertEquals(due.size(), heap.fireDue(now, limit));
    assertEquals(due, fired.stream().map(pending::remove).toList());
    fired.clear();
  }

  private void moveToNewHeap() {
    TimerHeap target = new TimerHeap();
    heap.close();
    heap.moveAllTo(target);
    assertEquals(Timer.NEVER, heap.earliest());
    heap = target;
  }

  @Test
  void aClosedHeapRefusesTimersUntilReopened() {
    Probe timer = new Probe();
    heap.close();
    assertFalse(heap.add(timer, 1));
    assertFalse(timer.stop());
    heap.reopen();
    assertTrue(heap.add(timer, 1));
  }

  @Test
  void aTimerCanStartItselfAgainAsItFires() {
    Probe ticker =
        new Probe() {
          @Override
          protected void fire(long now) {
            TimerHeapTest.this.heap.add(this, now + 10);
          }
        };
    heap.add(ticker, 1);
    assertEquals(1, heap.fireDue(5, 100));
    assertEquals(15, heap.earliest());
  }

  @Test
  void onlyTimersBoundToTheSchedulerAreDropped() {
    Probe bound =
        new Probe() {
          @Override
          public boolean outlivesScheduler() {
            return false;
          }
        };
    restart(new Probe(), 2);
    heap.add(bound, 1);
    heap.close();
    heap.dropSchedulerBound();
    fireDue(2, 100);
  }
}
