package io.gmp.bench.unchanged;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Clients send 64 bytes to servers in the same JVM, and check the echo. Every read has a timeout.
 */
@OperationsPerInvocation(SocketExchanges.EXCHANGES)
public class SocketExchanges extends Unchanged {
  static final int EXCHANGES = 3_200;
  private static final int CLIENTS = 64;
  private static final int EACH = EXCHANGES / CLIENTS;
  private static final int MESSAGE_BYTES = 64;
  private static final int TIMEOUT_MILLIS = 10_000;

  private final List<Socket> sockets = new ArrayList<>();
  private final List<Callable<Integer>> tasks = new ArrayList<>();

  @Setup
  public void connect() throws IOException {
    try (var listener = new ServerSocket(0, CLIENTS, InetAddress.getLoopbackAddress())) {
      for (int i = 0; i < CLIENTS; i++) {
        Socket client = configure(new Socket(listener.getInetAddress(), listener.getLocalPort()));
        Socket server = configure(listener.accept());
        tasks.add(() -> ask(client.getInputStream(), client.getOutputStream()));
        tasks.add(() -> echo(server.getInputStream(), server.getOutputStream()));
      }
    }
  }

  private Socket configure(Socket socket) throws IOException {
    sockets.add(socket);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(TIMEOUT_MILLIS);
    return socket;
  }

  @TearDown
  public void disconnect() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Override
  long run(Threads threads) throws Exception {
    long messages = 0;
    for (Future<Integer> task : threads.executor().invokeAll(tasks)) {
      messages += task.get();
    }
    return check(2 * EXCHANGES, messages);
  }

  /** Returns how many replies were right. */
  private static int ask(InputStream in, OutputStream out) throws IOException {
    var message = new byte[MESSAGE_BYTES];
    var reply = new byte[MESSAGE_BYTES];
    int right = 0;
    for (int i = 1; i <= EACH; i++) {
      Arrays.fill(message, (byte) i);
      out.write(message);
      in.readNBytes(reply, 0, MESSAGE_BYTES);
      right += Arrays.equals(message, reply) ? 1 : 0;
    }
    return right;
  }

  /** Returns how many messages it echoed. */
  private static int echo(InputStream in, OutputStream out) throws IOException {
    var message = new byte[MESSAGE_BYTES];
    int echoed = 0;
    while (echoed < EACH && in.readNBytes(message, 0, MESSAGE_BYTES) == MESSAGE_BYTES) {
      out.write(message);
      echoed++;
    }
    return echoed;
  }
}
