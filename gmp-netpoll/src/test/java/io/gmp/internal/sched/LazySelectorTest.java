package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.internal.Access;
import io.gmp.internal.poll.Poller;
import io.gmp.net.Net;
import io.gmp.net.PacketConn;
import io.gmp.testing.Await;
import io.gmp.testing.StubPoller;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A scheduler opens its Selector when a socket first has to wait. */
final class LazySelectorTest {
  private static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  @Test
  void timersAndSocketsThatNeverWaitOpenNone() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().build()) {
      scheduler.run(
          () -> {
            Net.listen(LOOPBACK).close();
            try (PacketConn socket = Net.listenPacket(LOOPBACK)) {
              socket.send(ByteBuffer.allocate(1), socket.localAddress());
              Go.sleep(Duration.ofMillis(20));
            }
          });
      assertFalse(hadPoller(scheduler));
    }
  }

  @Test
  void aWaitOpensOneForItsOwnSchedulerAlone() throws Exception {
    try (Scheduler waiting = Scheduler.builder().build();
        Scheduler other = Scheduler.builder().build();
        PacketConn socket = other.call(() -> Net.listenPacket(LOOPBACK))) {
      var receive = waiting.async(() -> socket.receive(ByteBuffer.allocate(1)));
      Await.until(Access.get().engineOf(waiting).netpoll::hasWaiters);
      socket.send(ByteBuffer.allocate(1), socket.localAddress());
      assertEquals(socket.localAddress(), receive.await());
      assertTrue(hadPoller(waiting));
      assertFalse(hadPoller(other));
    }
  }

  /** Offers a poller, which is turned down if there is one already. */
  private static boolean hadPoller(Scheduler scheduler) {
    Poller offered = new StubPoller();
    return !offered.equals(Access.get().engineOf(scheduler).netpoll.install(offered));
  }
}
