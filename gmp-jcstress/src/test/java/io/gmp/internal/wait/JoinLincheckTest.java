package io.gmp.internal.wait;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.internal.sched.Mortal;
import io.gmp.internal.timer.Timer;
import io.gmp.stress.Races;
import org.junit.jupiter.api.Test;

class JoinLincheckTest {
  @Test
  void theFinishReleasesEveryJoiner() {
    Races.check(
        () -> {
          Mortal g = new Mortal() {};
          Races.Step join =
              () -> {
                // Not Join.await: Lincheck's clock stands still, so its spin would never end.
                Gate gate = Join.installGate(g);
                if (gate != null) {
                  gate.await(WaitReason.JOIN, Timer.NEVER);
                }
                assertTrue(g.isDead());
              };
          Races.run(g, join, join, g::die);
        });
  }
}
