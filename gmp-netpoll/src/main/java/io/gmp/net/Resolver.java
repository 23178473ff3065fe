package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.wait.Deadlines;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * Turns host names into addresses.
 *
 * <p>A lookup cannot be interrupted, so it may go on long after its caller has given up. It
 * therefore runs on a thread that belongs to no scheduler, where it neither counts towards
 * maxThreads nor holds up a close. Callers that want one name share a lookup, and the number of
 * lookups is bounded. A caller waits for its turn itself, so one that gives up leaves nothing
 * queued.
 */
final class Resolver {
  /** As in Go. */
  private static final int MAX_LOOKUPS = 500;

  private static final long IDLE_THREAD_SECONDS = 2;

  private static final Semaphore PERMITS = new Semaphore(MAX_LOOKUPS, true);
  private static final Map<String, CompletableFuture<InetAddress[]>> RUNNING =
      new ConcurrentHashMap<>();
  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_THREAD_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Thread.ofPlatform().name("gmp-lookup-", 1).daemon().factory());

  private Resolver() {}

  /** Returns the one address to bind or send to, by {@code deadline}. */
  static SocketAddress first(SocketAddress address, long deadline) throws IOException {
    return isResolved(address) ? address : all(address, deadline).getFirst();
  }

  /** Returns at least one address, by {@code deadline}. */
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
      case UnixDomainSocketAddress unix -> true;
      default -> throw new IllegalArgumentException("not an IP or Unix domain address: " + address);
    };
  }

  private static InetAddress[] lookUp(String host, long deadline) throws IOException {
    if (Deadlines.areSimulated()) {
      return InetAddress.getAllByName(host); // No other thread may wake a simulated goroutine.
    }
    try {
      Future<InetAddress[]> lookup = joinOrStart(host, deadline);
      return deadline == NEVER
          ? lookup.get()
          : lookup.get(deadline - Deadlines.now(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new SocketTimeoutException("lookup of " + host + " timed out");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("lookup of " + host + " interrupted");
    } catch (ExecutionException e) {
      // Each caller gets an exception of its own, since it may add suppressed ones.
      throw e.getCause() instanceof UnknownHostException unknown
          ? (IOException) new UnknownHostException(unknown.getMessage()).initCause(unknown)
          : new IOException(e.getCause());
    }
  }

  private static Future<InetAddress[]> joinOrStart(String host, long deadline)
      throws InterruptedException, TimeoutException {
    Future<InetAddress[]> running = RUNNING.get(host);
    if (running != null) {
      return running;
    }
    Headroom.ensure();
    var lookup = new CompletableFuture<InetAddress[]>();
    if (!PERMITS.tryAcquire(deadline - Deadlines.now(), TimeUnit.NANOSECONDS)) {
      throw new TimeoutException();
    }
    try {
      running = RUNNING.putIfAbsent(host, lookup);
      if (running != null) {
        PERMITS.release();
        return running;
      }
      THREADS.execute(() -> run(host, lookup));
    } catch (OutOfMemoryError noThread) {
      fail(host, lookup, noThread);
    }
    return lookup;
  }

  private static void run(String host, CompletableFuture<InetAddress[]> lookup) {
    InetAddress[] addresses;
    try {
      addresses = InetAddress.getAllByName(host);
    } catch (Throwable failure) {
      fail(host, lookup, failure);
      return;
    }
    finish(host, lookup);
    lookup.complete(addresses);
  }

  private static void fail(String host, CompletableFuture<InetAddress[]> lookup, Throwable cause) {
    finish(host, lookup);
    lookup.completeExceptionally(cause);
  }

  /** Comes before the callers are told, so that one that asks again starts a new lookup. */
  private static void finish(String host, Future<InetAddress[]> lookup) {
    RUNNING.remove(host, lookup);
    PERMITS.release();
  }
}
