package io.gmp.bench.net;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/**
 * The floor: one thread, one Selector and one buffer. It is no real server, since it drops a client
 * whose reply does not fit in the socket.
 */
final class SelectorServer {
  private final Protocol protocol;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(Server.BUFFER_BYTES);
  private final ByteBuffer response =
      ByteBuffer.allocateDirect(HttpHeads.RESPONSE.length).put(HttpHeads.RESPONSE);

  private SelectorServer(Protocol protocol) {
    this.protocol = protocol;
  }

  static void run(Protocol protocol) throws IOException {
    var server = new SelectorServer(protocol);
    try (var selector = Selector.open();
        var listener = ServerSocketChannel.open().bind(Server.ANY_PORT, Server.BACKLOG)) {
      listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
      Server.announce(listener.getLocalAddress());
      while (true) {
        selector.select(server::handle);
      }
    }
  }

  private void handle(SelectionKey key) {
    try {
      if (key.channel() instanceof ServerSocketChannel listener) {
        accept(listener, key.selector());
      } else if (!serve(
          (SocketChannel) key.channel(), (HttpHeads) requireNonNull(key.attachment()))) {
        key.channel().close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void accept(ServerSocketChannel listener, Selector selector) throws IOException {
    for (SocketChannel next = listener.accept(); next != null; next = listener.accept()) {
      next.setOption(StandardSocketOptions.TCP_NODELAY, true)
          .configureBlocking(false)
          .register(selector, SelectionKey.OP_READ, new HttpHeads());
    }
  }

  /** Returns whether to keep the connection. */
  private boolean serve(SocketChannel channel, HttpHeads heads) {
    try {
      int count = channel.read(buffer.clear());
      if (protocol == Protocol.ECHO) {
        return channel.write(buffer.flip()) == count;
      }
      for (int i = 0; i < count; i++) {
        if (heads.endWith(buffer.get(i)) && channel.write(response.clear()) < response.limit()) {
          return false;
        }
      }
      return count >= 0;
    } catch (IOException reset) {
      return false;
    }
  }
}
