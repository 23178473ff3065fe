package io.gmp.net.internal;

import static io.gmp.internal.timer.Timer.NEVER;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.channels.ClosedChannelException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class DescriptorTest {
  /** The first wait of all may start the default scheduler, and park for that. */
  @Test
  void aCloseIsNotLostWhileThePollerOpens() {
    var descriptor =
        new Descriptor(null, "read", "write") {
          @Override
          void submitToPoller() {
            input().close();
            LockSupport.parkNanos(1); // Uses up the unpark, if the close made one.
          }
        };
    assertThrows(ClosedChannelException.class, () -> descriptor.awaitInput(NEVER));
  }
}
