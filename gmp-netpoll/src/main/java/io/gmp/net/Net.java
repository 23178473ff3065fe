package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Preemption;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.Duration;

/**
 * Opens sockets that the scheduler polls itself; Go's {@code net} package.
 *
 * <p>An address is an {@link InetSocketAddress} or, for streams, a {@link
 * java.net.UnixDomainSocketAddress}. One made by {@link InetSocketAddress#createUnresolved} is
 * looked up here, without holding a P.
 *
 * {@snippet :
 * try (Conn conn = Net.dial(InetSocketAddress.createUnresolved("localhost", 7))) {
 *   conn.output().write(42);
 * }
 * }
 */
public final class Net {
  /** The two ends of a {@link #pipe}. */
  public record Pair(Conn first, Conn second) {}

  private Net() {}

  /** Listens for stream connections, with address reuse and the longest backlog allowed. */
  public static Listener listen(SocketAddress address) throws IOException {
    Preemption.poll();
    return Listener.open(Resolver.first(address));
  }

  /** Connects, trying each address of a name in turn. TCP connections have Nagle's delay off. */
  public static Conn dial(SocketAddress address) throws IOException {
    Preemption.poll();
    return Dialer.dial(address, NEVER);
  }

  /**
   * As {@link #dial(SocketAddress)}; Go's {@code DialTimeout}.
   *
   * @throws java.net.SocketTimeoutException if looking up and connecting take longer than {@code
   *     timeout}, as they always do if it is not positive
   */
  public static Conn dial(SocketAddress address, Duration timeout) throws IOException {
    Preemption.poll();
    return Dialer.dial(address, Clock.after(timeout));
  }

  /** Opens a UDP socket. */
  public static PacketConn listenPacket(SocketAddress address) throws IOException {
    Preemption.poll();
    return PacketConn.open(Resolver.first(address));
  }

  /**
   * Returns two connected ends in memory. As in Go there is no buffer: a write returns when the
   * other end has read all of it.
   */
  public static Pair pipe() {
    Preemption.poll();
    return PipeConn.pair();
  }
}
