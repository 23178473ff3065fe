package io.gmp.bench.net;

import io.gmp.Go;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;

/** One blocking task a connection. The variants share the loop that serves it. */
final class BlockingServer {
  private BlockingServer() {}

  static void onNetpoll(Protocol protocol) throws Exception {
    Listener listener = Net.listen(Server.ANY_PORT);
    Server.announce(listener.localAddress());
    runOn(
        task -> Go.spawn(task::run),
        () -> {
          while (true) {
            Conn conn = listener.accept();
            Go.spawn(() -> serve(protocol, conn.input(), conn.output()));
          }
        });
  }

  static void onAdoptedThreads(Protocol protocol) throws Exception {
    Go.adoptVirtualThreads();
    onVirtualThreads(protocol);
  }

  static void onVirtualThreads(Protocol protocol) throws Exception {
    onJdkSockets(protocol, Executors.newVirtualThreadPerTaskExecutor());
  }

  static void onJdkSockets(Protocol protocol, Executor executor) throws Exception {
    var listener = new ServerSocket();
    listener.bind(Server.ANY_PORT, Server.BACKLOG);
    Server.announce(listener.getLocalSocketAddress());
    runOn(
        executor,
        () -> {
          while (true) {
            Socket socket = listener.accept();
            socket.setTcpNoDelay(true);
            InputStream in = socket.getInputStream();
            OutputStream out = socket.getOutputStream();
            executor.execute(() -> serve(protocol, in, out));
          }
        });
  }

  private static void runOn(Executor executor, Callable<?> acceptLoop) throws Exception {
    var task = new FutureTask<>(acceptLoop);
    executor.execute(task);
    task.get();
  }

  static void serve(Protocol protocol, InputStream in, OutputStream out) {
    var buffer = new byte[Server.BUFFER_BYTES];
    var heads = new HttpHeads();
    try (in) {
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        if (protocol == Protocol.ECHO) {
          out.write(buffer, 0, count);
        } else {
          respond(heads, buffer, count, out);
        }
      }
    } catch (IOException _) {
      // A client that has finished resets its connections. It counts any earlier failure itself.
    }
  }

  private static void respond(HttpHeads heads, byte[] buffer, int count, OutputStream out)
      throws IOException {
    for (int i = 0; i < count; i++) {
      if (heads.endWith(buffer[i])) {
        out.write(HttpHeads.RESPONSE);
      }
    }
  }
}
