package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.wait.Deadlines;
import io.gmp.net.internal.Descriptor;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.util.List;

/** Connects to each of a name's addresses in turn, until one answers. */
final class Dialer {
  /** An address gets an equal share of the time left, but no less than this. */
  private static final long MIN_SHARE_NANOS = 2_000_000_000;

  private Dialer() {}

  static Conn dial(SocketAddress address, long deadline) throws IOException {
    List<SocketAddress> candidates = Resolver.all(address, deadline);
    IOException first = null;
    for (int i = 0; i < candidates.size(); i++) {
      try {
        return connect(candidates.get(i), share(deadline, candidates.size() - i));
      } catch (IOException e) {
        if (Thread.currentThread().isInterrupted()) {
          throw e;
        }
        if (first == null) {
          first = e;
        } else {
          first.addSuppressed(e);
        }
      }
    }
    throw requireNonNull(first);
  }

  private static long share(long deadline, int addressesLeft) {
    if (deadline == NEVER) {
      return NEVER;
    }
    long share = Math.max((deadline - Deadlines.now()) / addressesLeft, MIN_SHARE_NANOS);
    return Math.min(deadline, Deadlines.after(share));
  }

  private static Conn connect(SocketAddress address, long deadline) throws IOException {
    ProtocolFamily family = Sockets.familyOf(address);
    SocketChannel channel = family == null ? SocketChannel.open() : SocketChannel.open(family);
    Descriptor descriptor = Sockets.closingOnFailure(channel, () -> SocketConn.prepare(channel));
    return Sockets.closingOnFailure(
        descriptor::close,
        () -> {
          handshake(channel, descriptor, address, deadline);
          return rejectSelf(SocketConn.of(channel, descriptor));
        });
  }

  private static void handshake(
      SocketChannel channel, Descriptor descriptor, SocketAddress address, long deadline)
      throws IOException {
    try {
      descriptor.output().check(deadline);
      channel.connect(address);
      while (!Sockets.pinned(channel::finishConnect)) {
        descriptor.awaitOutput(deadline);
      }
    } catch (SocketTimeoutException e) {
      throw new SocketTimeoutException("connect to " + address + " timed out");
    } catch (InterruptedIOException e) {
      throw new InterruptedIOException("connect to " + address + " interrupted");
    } catch (ConnectException e) {
      throw new ConnectException(e.getMessage() + ": " + address);
    }
  }

  /** Dialling a free local port can be given that very port, and TCP then connects it to itself. */
  private static Conn rejectSelf(Conn conn) throws ConnectException {
    if (conn.localAddress() instanceof InetSocketAddress own && own.equals(conn.remoteAddress())) {
      throw new ConnectException("Connection refused: " + own);
    }
    return conn;
  }
}
