package io.gmp.net.internal;

import static io.gmp.internal.timer.Timer.NEVER;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.channels.ClosedChannelException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class InterestTest {
  /** The first wait of all may start the default scheduler, and park for that. */
  @Test
  void aCloseIsNotLostWhileThePollerOpens() {
    var side =
        new Interest("read") {
          @Override
          void tellPoller() {
            close();
            LockSupport.park();
          }
        };
    assertThrows(ClosedChannelException.class, () -> side.await(NEVER));
  }
}
