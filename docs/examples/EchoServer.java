import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.context.Context;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;
import io.gmp.sync.WaitGroup;

/** Echoes, hangs up on idle clients, and finishes the replies in progress before it stops. */
void serve(Listener listener, Duration idle, Context running) throws Exception {
  var clients = new WaitGroup();
  try (listener) {
    while (true) {
      Conn conn = running.call(listener::accept);
      clients.spawn(() -> echo(conn, idle, running));
    }
  } catch (CancellationException stopped) {
    clients.await();
  }
}

void echo(Conn conn, Duration idle, Context running) throws InterruptedException {
  var buffer = ByteBuffer.allocate(4096);
  try (conn) {
    while (true) {
      conn.readDeadline(Instant.now().plus(idle));
      if (running.call(() -> conn.read(buffer.clear())) < 0) {
        return;
      }
      conn.writeDeadline(Instant.now().plus(idle));
      conn.write(buffer.flip());
    }
  } catch (SocketTimeoutException e) {
    IO.println("server: " + e.getMessage());
  } catch (CancellationException stopped) {
    IO.println("server: stopping, so hanging up");
  } catch (IOException e) {
    IO.println("server: lost a client: " + e.getMessage());
  }
}

/** With a port, serves until Ctrl-C: try {@code nc localhost PORT}. */
void main(String[] args) throws Exception {
  if (args.length == 0) {
    demonstrate();
    return;
  }
  var running = Context.background().withCancel();
  Listener listener = listen(Integer.parseInt(args[0]));
  Goroutine server = Go.spawn(() -> serve(listener, Duration.ofSeconds(10), running));
  Body stop =
      () -> {
        running.cancel();
        server.join();
      };
  Runtime.getRuntime().addShutdownHook(new Thread(() -> Go.main(stop)));
  server.join();
}

Listener listen(int port) throws IOException {
  return Net.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
}

void demonstrate() throws Exception {
  var running = Context.background().withCancel();
  Listener hasty = listen(0);
  Goroutine first = Go.spawn(() -> serve(hasty, Duration.ofMillis(50), running));
  try (Conn silent = Net.dial(hasty.localAddress())) {
    IO.println("silent client: read " + silent.input().read());
  }

  Listener patient = listen(0);
  Goroutine second = Go.spawn(() -> serve(patient, Duration.ofMinutes(1), running));
  try (Conn conn = Net.dial(patient.localAddress())) {
    conn.output().write(42);
    IO.println("client: read " + conn.input().read());
    running.cancel();
    first.join();
    second.join();
    IO.println("client: read " + conn.input().read());
  }
}

// Unordered output:
// server: read timed out
// silent client: read -1
// client: read 42
// server: stopping, so hanging up
// client: read -1
