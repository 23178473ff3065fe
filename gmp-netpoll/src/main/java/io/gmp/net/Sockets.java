package io.gmp.net;

import io.gmp.internal.jdk.VirtualThreads;
import java.io.Closeable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/** Helpers for the calls that every kind of socket makes on its channel. */
final class Sockets {
  interface Call<T extends @Nullable Object> {
    T call() throws IOException;
  }

  private Sockets() {}

  /** Makes a call on a channel that a poller may hold; {@code Descriptor} says why. */
  static <T extends @Nullable Object> T pinned(Call<T> call) throws IOException {
    VirtualThreads.pin();
    try {
      return call.call();
    } finally {
      VirtualThreads.unpin();
    }
  }

  /** Runs {@code setUp}, and closes {@code resource} if that fails. */
  static <T> T closingOnFailure(Closeable resource, Call<T> setUp) throws IOException {
    try {
      return setUp.call();
    } catch (IOException | RuntimeException | Error e) {
      try {
        resource.close();
      } catch (IOException second) {
        e.addSuppressed(second);
      }
      throw e;
    }
  }

  /** Turns a channel's bare IOException for a broken connection into what a Socket throws. */
  static IOException asSocketException(IOException failure) {
    return failure.getClass() == IOException.class
        ? new SocketException(failure.getMessage(), failure)
        : failure;
  }

  /** Returns what a Socket throws where a channel throws {@code cause}. */
  static SocketException closed(ClosedChannelException cause) {
    return new SocketException("Socket closed", cause);
  }

  /** Returns the family that {@code address} needs, or null for the JDK's dual-stack default. */
  static @Nullable ProtocolFamily familyOf(SocketAddress address) {
    if (address instanceof InetSocketAddress inet) {
      return inet.getAddress() instanceof Inet4Address ip && !ip.isAnyLocalAddress()
          ? StandardProtocolFamily.INET
          : null;
    }
    return StandardProtocolFamily.UNIX;
  }
}
