package io.gmp.bench.workloads;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.gmp.Go;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The server that every {@link Crawler} visits, in a process of its own. It has its responses ready
 * and does as little as it can, since it shares the machine with the contender.
 */
final class Site {
  static final int PAGES = 10_000;
  static final int LINKS = 8;

  private static final String PARAGRAPH = "<p>" + "Some words about this page. ".repeat(7) + "</p>";
  private static final int PAGE_NUMBER_AT = "GET /".length();

  private Site() {}

  /** Prints its port, and serves until stdin ends. */
  static void main() throws IOException {
    byte[][] responses = IntStream.range(0, PAGES).mapToObj(Site::response).toArray(byte[][]::new);
    Go.maxProcs(1);
    Listener listener = Net.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    Go.spawn(
        () -> {
          while (true) {
            Conn conn = listener.accept();
            Go.spawn(() -> serve(conn, responses));
          }
        });
    System.out.println(((InetSocketAddress) listener.localAddress()).getPort());
    System.in.transferTo(OutputStream.nullOutputStream());
  }

  /** The first link makes every page reachable; the rest are random. */
  private static byte[] response(int page) {
    var random = new SplittableRandom(page);
    var html = new StringBuilder();
    for (int i = 0; i < LINKS; i++) {
      int target = i == 0 ? (page + 1) % PAGES : random.nextInt(PAGES);
      html.append(PARAGRAPH).append("<a href=\"/").append(target).append("\">more</a>\n");
    }
    String head = "HTTP/1.1 200 OK\r\nContent-Length: " + html.length() + "\r\n\r\n";
    return (head + html).getBytes(US_ASCII);
  }

  private static void serve(Conn conn, byte[][] responses) throws IOException {
    try (conn) {
      byte[] request = new byte[256];
      while (readRequest(conn.input(), request)) {
        int page = 0;
        for (int i = PAGE_NUMBER_AT; request[i] != ' '; i++) {
          page = page * 10 + request[i] - '0';
        }
        conn.output().write(responses[page]);
      }
    }
  }

  /** Reads up to the blank line. A crawler sends one request at a time. */
  private static boolean readRequest(InputStream in, byte[] request) throws IOException {
    int length = 0;
    while (length < 3 || request[length - 1] != '\n' || request[length - 3] != '\n') {
      int read = in.read(request, length, request.length - length);
      if (read <= 0) {
        return false;
      }
      length += read;
    }
    return true;
  }
}
