package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.wait.Deadlines;
import io.gmp.internal.wait.Park;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.Duration;

/**
 * Opens sockets that the scheduler polls itself; Go's {@code net} package.
 *
 * <p>An address is an {@link java.net.InetSocketAddress} or, for streams, a {@link
 * java.net.UnixDomainSocketAddress}. One made by {@link
 * java.net.InetSocketAddress#createUnresolved} is looked up here, without holding a P.
 *
 * {@snippet :
 * try (Conn conn = Net.dial(InetSocketAddress.createUnresolved("localhost", 7))) {
 *   conn.output().write(42);
 * }
 * }
 */
public final class Net {
  /**
   * The two ends of a {@link #pipe}.
   *
   * @param first one end
   * @param second the other
   */
  public record Pair(Conn first, Conn second) {}

  private Net() {}

  /**
   * Listens for stream connections, with address reuse and the longest backlog allowed.
   *
   * @param address where to listen; port 0 lets the OS choose
   * @return the listener
   * @throws IOException if the name is unknown, or the address cannot be bound
   */
  public static Listener listen(SocketAddress address) throws IOException {
    Park.safePoint();
    return Listener.open(Resolver.first(address, NEVER));
  }

  /**
   * Connects, trying each address of a name in turn. TCP connections have Nagle's delay off.
   *
   * @param address the server
   * @return the connection
   * @throws IOException if no address answers, or the caller is interrupted
   */
  public static Conn dial(SocketAddress address) throws IOException {
    Park.safePoint();
    return Dialer.dial(address, NEVER);
  }

  /**
   * As {@link #dial(SocketAddress)}; Go's {@code DialTimeout}.
   *
   * @param address the server
   * @param timeout for looking up and connecting together
   * @return the connection
   * @throws java.net.SocketTimeoutException if that takes longer than {@code timeout}, as it always
   *     does if that is not positive
   * @throws IOException if no address answers, or the caller is interrupted
   */
  public static Conn dial(SocketAddress address, Duration timeout) throws IOException {
    Park.safePoint();
    return Dialer.dial(address, Deadlines.after(timeout));
  }

  /**
   * Opens a UDP socket.
   *
   * @param address where to receive; port 0 lets the OS choose
   * @return the socket
   * @throws IOException if the name is unknown, or the address cannot be bound
   */
  public static PacketConn listenPacket(SocketAddress address) throws IOException {
    Park.safePoint();
    return PacketConn.open(Resolver.first(address, NEVER));
  }

  /**
   * {@return two connected ends in memory} As in Go there is no buffer: a write returns when the
   * other end has read all of it.
   */
  public static Pair pipe() {
    Park.safePoint();
    return PipeConn.pair();
  }
}
