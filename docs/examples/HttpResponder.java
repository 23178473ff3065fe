import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gmp.Go;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;

static final int MAX_HEAD_BYTES = 4096;
static final Duration PATIENCE = Duration.ofSeconds(30);

void serve(Listener listener) throws IOException {
  while (true) {
    Conn conn = listener.accept();
    Go.spawn(() -> respond(conn));
  }
}

/** Answers GET requests, one after another, for as long as the client keeps the connection. */
void respond(Conn conn) {
  var buffer = ByteBuffer.allocate(MAX_HEAD_BYTES);
  try (conn) {
    boolean keepAlive = true;
    while (keepAlive) {
      // One deadline for the whole exchange, which a byte now and then does not extend.
      conn.deadline(Instant.now().plus(PATIENCE));
      keepAlive = answer(conn, readHead(conn, buffer));
    }
  } catch (IOException _) {
    // The client has gone, or was too slow, or its request too long.
  }
}

/** Takes one request's head out of {@code buffer}, reading more as needed. */
String readHead(Conn conn, ByteBuffer buffer) throws IOException {
  int lastFour = 0;
  int length = 0;
  while (lastFour != 0x0d0a0d0a) {
    if (length == buffer.position() && conn.read(buffer) <= 0) {
      throw new EOFException();
    }
    lastFour = lastFour << 8 | Byte.toUnsignedInt(buffer.get(length++));
  }
  var head = new byte[length];
  buffer.flip().get(head).compact();
  return new String(head, ISO_8859_1);
}

/** Returns whether another request may follow. */
boolean answer(Conn conn, String head) throws IOException {
  if (!head.startsWith("GET ")) {
    send(conn, "501 Not Implemented", false, "");
    return false;
  }
  boolean keepAlive =
      head.contains(" HTTP/1.1\r\n")
          && !head.toLowerCase(Locale.ROOT).contains("\r\nconnection: close");
  send(conn, "200 OK", keepAlive, "Hello, world!\n");
  return keepAlive;
}

void send(Conn conn, String status, boolean keepAlive, String body) throws IOException {
  String response =
      ("HTTP/1.1 " + status + "\r\n")
          + "Content-Type: text/plain\r\n"
          + ("Content-Length: " + body.length() + "\r\n")
          + (keepAlive ? "\r\n" : "Connection: close\r\n\r\n")
          + body;
  conn.output().write(response.getBytes(ISO_8859_1));
}

/** With a port, serves until Ctrl-C: try {@code curl localhost:PORT}, or wrk. */
void main(String[] args) throws IOException {
  int port = args.length == 0 ? 0 : Integer.parseInt(args[0]);
  Listener listener = Net.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
  if (args.length > 0) {
    Go.main(() -> serve(listener));
    return;
  }
  Go.spawn(() -> serve(listener));
  try (Conn conn = Net.dial(listener.localAddress())) {
    conn.output().write("GET / HTTP/1.1\r\n\r\n".getBytes(ISO_8859_1));
    conn.output().write("GET / HTTP/1.1\r\nConnection: close\r\n\r\n".getBytes(ISO_8859_1));
    String responses = new String(conn.input().readAllBytes(), ISO_8859_1);
    responses.lines().filter(line -> !line.isEmpty()).forEach(IO::println);
  }
}

// Output:
// HTTP/1.1 200 OK
// Content-Type: text/plain
// Content-Length: 14
// Hello, world!
// HTTP/1.1 200 OK
// Content-Type: text/plain
// Content-Length: 14
// Connection: close
// Hello, world!
