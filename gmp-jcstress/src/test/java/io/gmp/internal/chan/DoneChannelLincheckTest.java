package io.gmp.internal.chan;

import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.internal.sched.Mortal;
import io.gmp.internal.timer.Timer;
import io.gmp.stress.Races;
import org.junit.jupiter.api.Test;

class DoneChannelLincheckTest {
  @Test
  void theFinishReleasesEveryReceiver() {
    Races.check(
        () -> {
          Mortal g = new Mortal() {};
          Races.Step receive =
              () -> {
                assertNull(DoneChannel.of(g).receive(Timer.NEVER));
                assertTrue(g.isDead());
              };
          Races.run(g, receive, receive, g::die);
        });
  }
}
