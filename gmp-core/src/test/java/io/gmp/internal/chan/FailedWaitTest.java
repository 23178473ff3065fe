package io.gmp.internal.chan;

import static io.gmp.internal.timer.Timer.NEVER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

/** Memory may run out between queueing and parking. The call then ends as for an interrupt. */
class FailedWaitTest {
  private static final class Failing extends Channel<String> {
    Runnable peer = () -> {};

    Failing() {
      super(0);
    }

    @Override
    public void waitBegan() {
      peer.run();
      throw new OutOfMemoryError("for the test");
    }
  }

  private final Failing channel = new Failing();
  private final SelectOp selector = new SelectOp();

  @Test
  void nothingStaysQueued() {
    assertThrows(OutOfMemoryError.class, () -> channel.send("element", NEVER));
    assertSame(Channel.EMPTY, channel.tryReceive());
    assertThrows(OutOfMemoryError.class, () -> channel.receive(NEVER));
    assertFalse(channel.hasReceivers());
    selector.add(channel, false);
    assertThrows(OutOfMemoryError.class, () -> selector.select(NEVER));
    assertFalse(channel.hasReceivers());
    assertEquals(SelectOp.NONE, selector.poll());
  }

  @Test
  void aTransferThatCameFirstStands() throws Exception {
    channel.peer = () -> channel.trySend("element");
    assertEquals("element", channel.receive(NEVER));
    SelectCase arm = selector.add(channel, false);
    assertEquals(0, selector.select(NEVER));
    assertEquals("element", arm.element());
    channel.peer = channel::tryReceive;
    assertEquals(Channel.Outcome.SENT, channel.send("element", NEVER));
  }
}
