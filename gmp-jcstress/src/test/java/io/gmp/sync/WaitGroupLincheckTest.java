package io.gmp.sync;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.stress.Races;
import org.junit.jupiter.api.Test;

class WaitGroupLincheckTest {
  @Test
  void zeroReleasesTheWaiterAndNothingElseDoes() {
    Races.check(
        () -> {
          WaitGroup group = new WaitGroup();
          boolean[] finished = new boolean[2];
          group.add(2);
          Races.run(
              group,
              () -> finish(group, finished, 0),
              () -> finish(group, finished, 1),
              () -> {
                group.await();
                assertTrue(finished[0] && finished[1]);
              });
        });
  }

  private static void finish(WaitGroup group, boolean[] finished, int index) {
    finished[index] = true;
    group.done();
  }
}
