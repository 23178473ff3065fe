package io.gmp.internal.chan;

import static io.gmp.internal.timer.Timer.NEVER;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.stress.Races;
import org.junit.jupiter.api.Test;

class ChannelLincheckTest {
  @Test
  void sendReceiveAndCloseAgreeOnTheElement() {
    Races.check(
        () -> {
          Channel<String> channel = new Channel<>(0);
          Object[] results = new Object[2];
          Races.run(
              channel,
              () -> results[0] = channel.send("x", NEVER),
              () -> results[1] = channel.receive(NEVER),
              channel::close);
          assertEquals(results[0] == Channel.Outcome.SENT ? "x" : null, results[1]);
        });
  }
}
