package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.net.internal.Descriptor;
import io.gmp.net.internal.Direction;
import io.gmp.sync.Mutex;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A UDP socket; Go's {@code net.PacketConn}. Any goroutines and threads may share one, and its
 * calls end early as those of a {@link Conn} do.
 *
 * {@snippet :
 * SocketAddress sender = socket.receive(buffer.clear());
 * socket.send(buffer.flip(), sender);
 * }
 */
public final class PacketConn implements Closeable {
  private final DatagramChannel channel;
  private final Descriptor descriptor;
  private final SocketAddress local;

  /** Makes a second close wait for the first, so that it too returns with the address free. */
  private final Mutex closing = new Mutex();

  private PacketConn(DatagramChannel channel, SocketAddress address) throws IOException {
    this.channel = channel;
    channel.configureBlocking(false);
    channel.setOption(StandardSocketOptions.SO_BROADCAST, true);
    channel.bind(address);
    local = requireNonNull(channel.getLocalAddress());
    descriptor = new Descriptor(channel, "receive", "send");
  }

  static PacketConn open(SocketAddress address) throws IOException {
    ProtocolFamily family = Sockets.familyOf(requireIp(address));
    var channel = family == null ? DatagramChannel.open() : DatagramChannel.open(family);
    return Sockets.closingOnFailure(channel, () -> new PacketConn(channel, address));
  }

  private static SocketAddress requireIp(SocketAddress address) {
    if (address instanceof InetSocketAddress) {
      return address;
    }
    throw new IllegalArgumentException("datagrams need an IP address, not " + address);
  }

  /**
   * Waits for a datagram.
   *
   * @param target where to put it; what does not fit is lost
   * @return its sender
   * @throws IOException if the call ends early or fails
   */
  public SocketAddress receive(ByteBuffer target) throws IOException {
    Direction side = descriptor.input();
    side.begin(NEVER);
    try {
      SocketAddress sender = tryReceive(target);
      while (sender == null) {
        descriptor.awaitInput(NEVER);
        sender = tryReceive(target);
      }
      return sender;
    } finally {
      side.end();
    }
  }

  private @Nullable SocketAddress tryReceive(ByteBuffer target) throws IOException {
    VirtualThreads.pin();
    try {
      return channel.receive(target);
    } finally {
      VirtualThreads.unpin();
    }
  }

  /**
   * Sends one datagram.
   *
   * @param source all of its bytes
   * @param target where to send it
   * @return its length
   * @throws IOException if the call ends early or fails
   */
  public int send(ByteBuffer source, SocketAddress target) throws IOException {
    Direction side = descriptor.output();
    SocketAddress resolved = requireIp(Resolver.first(target, side.deadline()));
    int length = source.remaining();
    side.begin(NEVER);
    try {
      while (trySend(source, resolved) < length) {
        descriptor.awaitOutput(NEVER);
      }
      return length;
    } finally {
      side.end();
    }
  }

  private int trySend(ByteBuffer source, SocketAddress target) throws IOException {
    VirtualThreads.pin();
    try {
      return channel.send(source, target);
    } finally {
      VirtualThreads.unpin();
    }
  }

  /**
   * As {@link Conn#readDeadline}, for {@link #receive}.
   *
   * @param deadline the time, or null for none
   */
  public void readDeadline(@Nullable Instant deadline) {
    descriptor.input().deadline(deadline);
  }

  /**
   * As {@link Conn#writeDeadline}, for {@link #send}.
   *
   * @param deadline the time, or null for none
   */
  public void writeDeadline(@Nullable Instant deadline) {
    descriptor.output().deadline(deadline);
  }

  /** {@return the bound address, with the port that the OS chose if 0 was asked for} */
  public SocketAddress localAddress() {
    return local;
  }

  /**
   * Sets a socket option.
   *
   * @param <T> the option's type
   * @param option one of {@link java.net.StandardSocketOptions}, for example
   * @param value its new value
   * @return this
   * @throws UnsupportedOperationException if this kind of socket does not have it
   * @throws IOException if the socket is closed, or the OS refuses
   */
  public <T> PacketConn setOption(SocketOption<T> option, T value) throws IOException {
    Sockets.pinned(() -> channel.setOption(option, value));
    return this;
  }

  /**
   * Reads a socket option.
   *
   * @param <T> the option's type
   * @param option one of {@link java.net.StandardSocketOptions}, for example
   * @return its value
   * @throws UnsupportedOperationException if this kind of socket does not have it
   * @throws IOException if the socket is closed, or the OS refuses
   */
  public <T> T getOption(SocketOption<T> option) throws IOException {
    return Sockets.pinned(() -> channel.getOption(option));
  }

  /**
   * Closes the socket and wakes every waiting call. When it returns the address can be bound again.
   * A second close does nothing.
   */
  @Override
  public void close() throws IOException {
    closing.lock();
    try {
      descriptor.closeAndWait();
    } finally {
      closing.unlock();
    }
  }

  @Override
  public String toString() {
    return "PacketConn[" + local + "]";
  }
}
