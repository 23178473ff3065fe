package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.wait.Deadlines;
import io.gmp.internal.wait.Park;
import io.gmp.net.internal.Descriptor;
import io.gmp.net.internal.Direction;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A TCP or Unix domain connection. */
final class SocketConn extends AbstractConn {
  private final SocketChannel channel;
  private final Descriptor descriptor;
  private final SocketAddress local;
  private final SocketAddress remote;
  private final ReadPredictor predictor = new ReadPredictor();

  private SocketConn(SocketChannel channel, Descriptor descriptor) throws IOException {
    super(descriptor.input(), descriptor.output());
    this.channel = channel;
    this.descriptor = descriptor;
    local = requireNonNull(channel.getLocalAddress());
    remote = requireNonNull(channel.getRemoteAddress());
  }

  /** Takes over a new channel, connected or not, and gives it Go's defaults. */
  static Descriptor prepare(SocketChannel channel) throws IOException {
    channel.configureBlocking(false);
    if (channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
      try {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      } catch (SocketException alreadyReset) {
        // macOS refuses once the peer has reset. The first read or write reports that.
      }
    }
    return new Descriptor(channel, "read", "write");
  }

  /** Wraps a connected channel that has been {@linkplain #prepare prepared}. */
  static SocketConn of(SocketChannel channel, Descriptor descriptor) throws IOException {
    return Sockets.pinned(() -> new SocketConn(channel, descriptor));
  }

  /** A call with its own deadline always tries first, so that it cannot time out untried. */
  @Override
  int receive(ByteBuffer target, long callDeadline) throws IOException {
    long start = Deadlines.now();
    int count = callDeadline == NEVER && predictor.shouldWaitFirst(start) ? 0 : attempt(in, target);
    if (count != 0) {
      predictor.recordImmediateRead();
      return count;
    }
    int room = Math.min(target.remaining(), MAX_TRANSFER);
    long woken;
    do {
      descriptor.awaitInput(callDeadline);
      woken = Deadlines.now();
      count = attempt(in, target);
    } while (count == 0);
    predictor.recordWaitedRead(start, woken, count > 0 && count < room);
    return count;
  }

  @Override
  int tryReceive(ByteBuffer target) throws IOException {
    return attempt(in, target);
  }

  @Override
  int available() throws IOException {
    return Sockets.pinned(() -> Channels.newInputStream(channel).available());
  }

  @Override
  void send(ByteBuffer source) throws IOException {
    predictor.recordWrite();
    while (true) {
      int offered = Math.min(source.remaining(), MAX_TRANSFER);
      int count = attempt(out, source);
      if (!source.hasRemaining()) {
        return;
      }
      if (count < offered) {
        descriptor.awaitOutput(NEVER);
      } else {
        Park.safePoint();
        out.check(NEVER);
      }
    }
  }

  /** Reads or writes once, without waiting. */
  private int attempt(Direction side, ByteBuffer buffer) throws IOException {
    int limit = buffer.limit();
    if (buffer.remaining() > MAX_TRANSFER) {
      buffer.limit(buffer.position() + MAX_TRANSFER);
    }
    VirtualThreads.pin();
    try {
      return side.equals(in) ? channel.read(buffer) : channel.write(buffer);
    } catch (IOException e) {
      throw side.isClosed() ? new ClosedChannelException() : Sockets.asSocketException(e);
    } finally {
      VirtualThreads.unpin();
      buffer.limit(limit);
    }
  }

  @Override
  public SocketAddress localAddress() {
    return local;
  }

  @Override
  public SocketAddress remoteAddress() {
    return remote;
  }

  @Override
  public <T> Conn setOption(SocketOption<T> option, T value) throws IOException {
    Sockets.pinned(() -> channel.setOption(option, value));
    return this;
  }

  @Override
  public <T> T getOption(SocketOption<T> option) throws IOException {
    return Sockets.pinned(() -> channel.getOption(option));
  }

  @Override
  Set<SocketOption<?>> supportedOptions() {
    return channel.supportedOptions();
  }

  @Override
  @Nullable Socket tcpSocket() throws IOException {
    return local instanceof InetSocketAddress ? Sockets.pinned(channel::socket) : null;
  }

  @Override
  void shutdownInput() throws IOException {
    Sockets.pinned(channel::shutdownInput);
    in.signal();
  }

  @Override
  void shutdownOutput() throws IOException {
    out.close();
    Sockets.pinned(channel::shutdownOutput);
  }

  @Override
  public void close() throws IOException {
    descriptor.close();
    Park.safePoint();
  }
}
