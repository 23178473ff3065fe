package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.gmp.stress.Races;
import org.junit.jupiter.api.Test;

class RunQueueLincheckTest {
  @Test
  void ownerAndTwoThievesTakeEachGoroutineOnce() {
    Races.check(
        () -> {
          Rings rings = new Rings(Rings.CAPACITY);
          G extra = rings.tally.newG();
          G[] got = new G[3];
          Races.run(
              rings,
              () -> {
                rings.owner.add(extra);
                got[0] = rings.owner.poll();
              },
              () -> got[1] = rings.stealInto(rings.thief),
              () -> got[2] = rings.stealInto(rings.otherThief));
          rings.tally.took(got);
          assertEquals(0, rings.faults());
        });
  }

  /** One goroutine or another is queued throughout, but moves behind the reader's back. */
  @Test
  void aQueueThatAlwaysHoldsWorkNeverLooksEmpty() {
    Races.check(
        () -> {
          Rings rings = new Rings(0);
          G woken = rings.tally.newG();
          rings.owner.addNext(rings.tally.newG());
          Races.run(
              rings,
              () -> {
                rings.owner.addNext(woken);
                rings.owner.pollNext();
              },
              () -> assertFalse(rings.owner.isEmpty()));
        });
  }
}
