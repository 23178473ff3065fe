package io.gmp.net;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Task;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Listening, dialling and datagrams. */
class NetTest extends Fixture {
  @ParameterizedTest
  @EnumSource(names = {"TCP4", "TCP6", "UNIX"})
  void aClosedListenersAddressIsFreeAtOnce(Kind kind) throws Exception {
    Listener listener = listen(kind);
    for (int i = 0; i < 50; i++) {
      Task<Conn> accept = parked(listener::accept);
      try (Conn client = Net.dial(listener.localAddress())) {
        accept.await().close(); // Leaves the port in TIME_WAIT.
        assertEquals(-1, client.input().read());
      }
      accept = parked(listener::accept);
      if (i % 2 == 0) {
        scheduler.spawn(listener::close); // Whichever comes second must wait too.
        listener.close();
      } else {
        scheduler.run(listener::close);
      }
      listener = closeLater(Net.listen(listener.localAddress()));
      assertFails(ClosedChannelException.class, accept);
    }
  }

  @Test
  void acceptHasADeadline() throws Exception {
    Listener listener = listen(Kind.TCP4);
    Task<Conn> accept = parked(listener::accept);
    listener.deadline(soon());
    assertFails(SocketTimeoutException.class, accept);
    listener.deadline(null);
    Net.Pair pair = dial(listener);
    assertCarries(closeLater(pair.first()), closeLater(pair.second()), "usable");
  }

  @Test
  void theBacklogIsLongerThanTheJdks() throws Exception {
    Listener listener = listen(Kind.TCP4);
    for (int i = 0; i < 120; i++) {
      assertTrue(closeLater(Net.dial(listener.localAddress())).isOpen());
    }
  }

  @Test
  void looksUpNames() throws Exception {
    Listener listener = closeLater(Net.listen(InetSocketAddress.createUnresolved("localhost", 0)));
    int port = ((InetSocketAddress) listener.localAddress()).getPort();
    var name = InetSocketAddress.createUnresolved("localhost", port);
    Conn client = closeLater(scheduler.call(() -> Net.dial(name, Duration.ofMinutes(1))));
    assertCarries(client, closeLater(listener.accept()), "by name");
  }

  @Test
  void badAddressesAreNamedAndLeakNothing() throws Exception {
    Listener taken = listen(Kind.TCP4);
    var unix = UnixDomainSocketAddress.of(directory.resolve("absent"));
    long before = openDescriptors();
    for (int i = 0; i < 20; i++) {
      assertThrows(BindException.class, () -> Net.listen(taken.localAddress()));
      assertThrows(SocketException.class, () -> Net.dial(unix));
      assertThrows(
          SocketTimeoutException.class, () -> Net.dial(taken.localAddress(), Duration.ZERO));
    }
    assertTrue(openDescriptors() < before + 20);
    assertThrows(IllegalArgumentException.class, () -> Net.listenPacket(unix));
    assertThrows(IllegalArgumentException.class, () -> Net.dial(Net.pipe().first().localAddress()));
    assertThrows(NullPointerException.class, () -> Net.listen(null));
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP4", "TCP6"})
  void datagramsKeepTheirBoundsAndSender(Kind family) throws Exception {
    InetAddress ip = ((InetSocketAddress) listen(family).localAddress()).getAddress();
    PacketConn server = closeLater(Net.listenPacket(new InetSocketAddress(ip, 0)));
    PacketConn client = closeLater(Net.listenPacket(new InetSocketAddress(ip, 0)));
    ByteBuffer received = ByteBuffer.allocate(4);
    Task<SocketAddress> receive = parked(() -> server.receive(received));
    assertEquals(8, client.send(buffer("too long"), server.localAddress()));
    assertEquals(0, client.send(buffer(""), server.localAddress()));
    assertEquals(client.localAddress(), receive.await());
    assertEquals(buffer("too "), received.flip());
    assertEquals(client.localAddress(), server.receive(received.clear()));
    assertEquals(0, received.position());
  }

  @Test
  void aPacketConnHasDeadlinesAndFreesItsPort() throws Exception {
    PacketConn socket = closeLater(Net.listenPacket(LOOPBACK));
    Callable<SocketAddress> receive = () -> socket.receive(ByteBuffer.allocate(1));
    Task<SocketAddress> timed = parked(receive);
    socket.readDeadline(soon());
    assertFails(SocketTimeoutException.class, timed);
    socket.writeDeadline(Instant.EPOCH);
    assertThrows(
        SocketTimeoutException.class, () -> socket.send(buffer("x"), socket.localAddress()));
    socket.readDeadline(null);
    Task<SocketAddress> closed = parked(receive);
    socket.close();
    Net.listenPacket(socket.localAddress()).close();
    assertFails(ClosedChannelException.class, closed);
  }
}
