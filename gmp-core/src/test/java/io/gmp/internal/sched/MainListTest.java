package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Holds the list to a plain deque, under seeded operations. */
final class MainListTest {
  private static final int RING = 8;

  private final MainList list = new MainList();
  private final Deque<G> model = new ArrayDeque<>();
  private final RunQueue ring = new RunQueue(new GlobalQueue(1), RING, Integer.MAX_VALUE - 100);

  @Test
  void spillsAndSingleGoroutinesLeaveInTheOrderInWhichTheyCame() {
    var random = new SplittableRandom(1);
    for (int step = 0; step < 20_000; step++) {
      switch (random.nextInt(8)) {
        case 0 -> list.add(next());
        case 1 -> addSpill(1 + random.nextInt(5));
        case 2 -> addFirst();
        case 3 -> assertNull(list.pollThreadLocked());
        case 4, 5 -> assertSame(model.poll(), list.poll());
        default -> moveToRing(Math.min(model.size(), random.nextInt(RING + 1)));
      }
      List<G> listed = new ArrayList<>();
      list.copyTo(listed);
      assertEquals(List.copyOf(model), listed);
      assertEquals(model.size(), list.size());
    }
  }

  @Test
  void aSpillKeepsNoGoroutineThatHasLeft() {
    G[] spilled = addSpill(4);
    assertSame(model.poll(), list.poll());
    moveToRing(2);
    assertEquals(Arrays.asList(null, null, null, model.peek()), Arrays.asList(spilled));
  }

  private G next() {
    model.add(new Ms.Nothing());
    return model.getLast();
  }

  private G[] addSpill(int count) {
    var spill = new MainList.Spill(count);
    Arrays.setAll(spill.goroutines, i -> next());
    list.add(spill);
    return spill.goroutines;
  }

  private void addFirst() {
    model.addFirst(new Ms.Nothing());
    list.addChainFirst(model.getFirst(), model.getFirst(), 1);
  }

  private void moveToRing(int count) {
    list.moveTo(ring, count);
    for (int i = 0; i < count; i++) {
      assertSame(model.poll(), ring.poll());
    }
    assertNull(ring.poll());
  }
}
