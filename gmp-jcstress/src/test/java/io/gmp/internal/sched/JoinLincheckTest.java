package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.internal.timer.Timer;
import io.gmp.stress.Races;
import org.junit.jupiter.api.Test;

class JoinLincheckTest {
  @Test
  void theFinishReleasesEveryJoiner() {
    Races.check(
        () -> {
          G g = new Tally.Idler();
          Races.Step join =
              () -> {
                // Not awaitSettled: Lincheck's clock stands still, so its spin would never end.
                Gate gate = g.installGate();
                if (gate != null) {
                  gate.await(WaitReason.JOIN, Timer.NEVER);
                }
                assertTrue(g.isDead());
              };
          Races.run(
              g,
              join,
              join,
              () -> {
                g.markDead();
                g.releaseJoiners();
              });
        });
  }
}
