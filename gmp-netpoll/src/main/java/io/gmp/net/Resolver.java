package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.Go;
import io.gmp.Task;
import io.gmp.internal.wait.Deadlines;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Turns host names into addresses without holding a P. */
final class Resolver {
  private Resolver() {}

  /** Returns the one address to bind or send to. */
  static SocketAddress first(SocketAddress address) throws IOException {
    return isResolved(address) ? address : all(address, NEVER).getFirst();
  }

  /** Returns at least one address, by the {@link Deadlines} deadline. */
  static List<SocketAddress> all(SocketAddress address, long deadline) throws IOException {
    if (isResolved(address)) {
      return List.of(address);
    }
    var named = (InetSocketAddress) address;
    return Stream.of(lookUp(named.getHostString(), deadline))
        .<SocketAddress>map(ip -> new InetSocketAddress(ip, named.getPort()))
        .toList();
  }

  private static boolean isResolved(SocketAddress address) {
    return switch (requireNonNull(address, "address")) {
      case InetSocketAddress inet -> !inet.isUnresolved();
      case UnixDomainSocketAddress _ -> true;
      default -> throw new IllegalArgumentException("not an IP or Unix domain address: " + address);
    };
  }

  /** A lookup cannot be interrupted, so it runs in a goroutine that the caller can abandon. */
  private static InetAddress[] lookUp(String host, long deadline) throws IOException {
    Task<InetAddress[]> lookup = Go.async(() -> Go.blocking(() -> InetAddress.getAllByName(host)));
    try {
      return deadline == NEVER
          ? lookup.get()
          : lookup.get(deadline - Deadlines.now(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new SocketTimeoutException("lookup of " + host + " timed out");
    } catch (InterruptedException | CancellationException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("lookup of " + host + " interrupted");
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    }
  }
}
