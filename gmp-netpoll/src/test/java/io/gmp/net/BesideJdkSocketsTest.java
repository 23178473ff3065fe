package io.gmp.net;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.diag.Diagnostics;
import io.gmp.testing.Await;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link Net} and the JDK's sockets share one blocking wait, whichever came first. */
@EnabledOnOs(OS.LINUX)
@EnabledForJreRange(min = JRE.JAVA_25)
final class BesideJdkSocketsTest {
  private static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachKindWakesWhileTheOtherWaits(boolean netFirst) throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
        PacketConn ours = scheduler.call(() -> Net.listenPacket(LOOPBACK));
        DatagramChannel jdks = DatagramChannel.open().bind(LOOPBACK);
        DatagramChannel sender = DatagramChannel.open()) {
      Diagnostics diagnostics = Diagnostics.of(scheduler);
      Await.until(() -> diagnostics.stats().hooksJdkSockets());
      List<Body> receives =
          List.of(
              () -> ours.receive(ByteBuffer.allocate(1)),
              () -> jdks.receive(ByteBuffer.allocate(1)));
      List<SocketAddress> addresses = List.of(ours.localAddress(), jdks.getLocalAddress());
      Goroutine[] waiting = new Goroutine[2];
      for (int round = 0; round < 10; round++) {
        int kind = (round + (netFirst ? 0 : 1)) % 2;
        if (waiting[kind] != null) {
          sender.send(ByteBuffer.allocate(1), addresses.get(kind));
          waiting[kind].join();
        }
        waiting[kind] = scheduler.spawn(receives.get(kind));
        Await.parked(waiting[kind]);
        Await.until(() -> diagnostics.stats().idleProcs() == 2); // So only the one wait is left.
      }
      for (int kind = 0; kind < 2; kind++) {
        sender.send(ByteBuffer.allocate(1), addresses.get(kind));
        waiting[kind].join();
      }
      assertTrue(diagnostics.stats().hooksJdkSockets());
    }
  }
}
