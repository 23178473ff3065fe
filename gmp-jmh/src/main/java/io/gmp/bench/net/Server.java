package io.gmp.bench.net;

import io.gmp.Go;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/** The JVM contenders. Each runs in a process of its own, which prints its port. */
enum Server {
  GMP,
  GMP_ADOPTED,
  GMP_EXECUTOR,
  VIRTUAL_THREADS,
  NETTY,
  SELECTOR;

  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  static final int BACKLOG = 65_535;
  static final int BUFFER_BYTES = 512;

  static void announce(SocketAddress bound) {
    System.out.println(((InetSocketAddress) bound).getPort());
  }

  /** Arguments: {@code SERVER PROTOCOL THREADS}. */
  static void main(String[] args) throws Exception {
    Protocol protocol = Protocol.valueOf(args[1]);
    int threads = Integer.parseInt(args[2]);
    switch (valueOf(args[0])) {
      case GMP -> BlockingServer.onNetpoll(protocol);
      case GMP_ADOPTED -> BlockingServer.onAdoptedThreads(protocol);
      case GMP_EXECUTOR -> BlockingServer.onJdkSockets(protocol, Go.scheduler().newExecutor());
      case VIRTUAL_THREADS -> BlockingServer.onVirtualThreads(protocol);
      case NETTY -> NettyServer.run(protocol, threads);
      case SELECTOR -> SelectorServer.run(protocol);
    }
  }
}
