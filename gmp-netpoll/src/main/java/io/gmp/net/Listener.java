package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.net.internal.Descriptor;
import io.gmp.net.internal.Direction;
import io.gmp.sync.Mutex;
import java.io.Closeable;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Accepts stream connections; Go's {@code net.Listener}. Any goroutines and threads may share one.
 *
 * {@snippet :
 * try (Listener listener = Net.listen(new InetSocketAddress(8080))) {
 *   while (true) {
 *     Conn conn = listener.accept();
 *     Go.spawn(() -> serve(conn));
 *   }
 * }
 * }
 */
public final class Listener implements Closeable {
  /** The OS cuts this down to its own limit, which on Linux is {@code net.core.somaxconn}. */
  private static final int BACKLOG = 65_535;

  private final ServerSocketChannel channel;
  private final Descriptor descriptor;
  private final SocketAddress local;

  /** Makes a second close wait for the first, so that it too returns with the address free. */
  private final Mutex closing = new Mutex();

  private Listener(ServerSocketChannel channel, SocketAddress address) throws IOException {
    this.channel = channel;
    channel.configureBlocking(false);
    channel.bind(address, BACKLOG); // The JDK turns on address reuse wherever that is safe.
    local = requireNonNull(channel.getLocalAddress());
    descriptor = new Descriptor(channel, "accept", "accept");
  }

  static Listener open(SocketAddress address) throws IOException {
    ProtocolFamily family = Sockets.familyOf(address);
    var channel = family == null ? ServerSocketChannel.open() : ServerSocketChannel.open(family);
    return Sockets.closingOnFailure(channel, () -> new Listener(channel, address));
  }

  /**
   * Waits for the next connection.
   *
   * @return the connection, which the caller must close
   * @throws IOException if the call ends early, as those of a {@link Conn} do, or fails. After a
   *     failure, such as having no descriptor left, the listener is still usable
   */
  public Conn accept() throws IOException {
    SocketChannel accepted = next();
    return Sockets.closingOnFailure(
        accepted, () -> SocketConn.of(accepted, SocketConn.prepare(accepted)));
  }

  private SocketChannel next() throws IOException {
    Direction side = descriptor.input();
    side.begin(NEVER);
    try {
      while (true) {
        SocketChannel accepted = Sockets.<@Nullable SocketChannel>pinned(channel::accept);
        if (accepted != null) {
          return accepted;
        }
        descriptor.awaitInput(NEVER);
      }
    } finally {
      side.end();
    }
  }

  /** {@return the bound address, with the port that the OS chose if 0 was asked for} */
  public SocketAddress localAddress() {
    return local;
  }

  /**
   * As {@link Conn#readDeadline}, for {@link #accept}.
   *
   * @param deadline the time, or null for none
   */
  public void deadline(@Nullable Instant deadline) {
    descriptor.input().deadline(deadline);
  }

  /**
   * Stops listening and wakes every waiting {@link #accept}; accepted connections stay open. When
   * it returns the address can be bound again, and a Unix domain socket's file is gone. A second
   * close does nothing.
   */
  @Override
  public void close() throws IOException {
    closing.lock();
    try {
      if (descriptor.closeAndWait() && local instanceof UnixDomainSocketAddress unix) {
        Files.deleteIfExists(unix.getPath());
      }
    } finally {
      closing.unlock();
    }
  }

  @Override
  public String toString() {
    return "Listener[" + local + "]";
  }
}
