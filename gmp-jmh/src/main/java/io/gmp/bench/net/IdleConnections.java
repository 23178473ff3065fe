package io.gmp.bench.net;

import io.gmp.Go;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * The heap that an echo server holds for a connection that has been used and is now idle, without
 * its buffer. Frames shrink when they are compiled, so each crowd of connections stays open while
 * the next is measured.
 */
public class IdleConnections extends Experiment {
  private static final int CROWD = 1_000;
  private static final int WARM_UP_CONNECTIONS = 30_000;

  private interface Acceptor {
    void serveNext() throws IOException;
  }

  private final List<SocketChannel> clients = new ArrayList<>();
  private final ByteBuffer message = ByteBuffer.allocate(1);

  @Override
  protected List<Integer> procs() {
    return List.of(2);
  }

  public void gmp(Trial trial) throws Exception {
    Listener listener = Net.listen(Server.ANY_PORT);
    measure(
        trial,
        listener.localAddress(),
        () -> {
          Conn conn = listener.accept();
          Go.spawn(() -> BlockingServer.serve(Protocol.ECHO, conn.input(), conn.output()));
        });
  }

  public void virtualThreads(Trial trial) throws Exception {
    var listener = new ServerSocket();
    listener.bind(Server.ANY_PORT, Server.BACKLOG);
    measure(
        trial,
        listener.getLocalSocketAddress(),
        () -> {
          Socket socket = listener.accept();
          var in = socket.getInputStream();
          var out = socket.getOutputStream();
          Thread.startVirtualThread(() -> BlockingServer.serve(Protocol.ECHO, in, out));
        });
  }

  private void measure(Trial trial, SocketAddress server, Acceptor acceptor) throws IOException {
    serve(connect(server, 1), acceptor);
    trial.cost("in a new JVM", "B", bytesEach(server, acceptor));
    for (int i = 0; i < WARM_UP_CONNECTIONS; i += CROWD) {
      List<SocketChannel> crowd = connect(server, CROWD);
      serve(crowd, acceptor);
      for (SocketChannel client : crowd) {
        client.close();
      }
    }
    // Two crowds use up the stacks that the warm-up left, which would otherwise go uncounted.
    bytesEach(server, acceptor);
    bytesEach(server, acceptor);
    trial.cost("after the warm-up", "B", bytesEach(server, acceptor));
  }

  private double bytesEach(SocketAddress server, Acceptor acceptor) throws IOException {
    List<SocketChannel> crowd = connect(server, CROWD);
    clients.addAll(crowd);
    long before = liveHeap();
    serve(crowd, acceptor);
    return (double) (liveHeap() - before) / CROWD - Server.BUFFER_BYTES;
  }

  private static List<SocketChannel> connect(SocketAddress server, int count) throws IOException {
    var crowd = new ArrayList<SocketChannel>();
    while (crowd.size() < count) {
      crowd.add(SocketChannel.open(server).setOption(StandardSocketOptions.SO_LINGER, 0));
    }
    return crowd;
  }

  private void serve(List<SocketChannel> crowd, Acceptor acceptor) throws IOException {
    for (int i = 0; i < crowd.size(); i++) {
      acceptor.serveNext();
    }
    for (SocketChannel client : crowd) {
      client.write(message.clear());
    }
    for (SocketChannel client : crowd) {
      if (client.read(message.clear()) != 1) {
        throw new IOException("no echo");
      }
    }
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
