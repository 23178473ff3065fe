package io.gmp.bench.workloads;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** As much of an HTTP client as {@link Site} needs, so that no contender's library is measured. */
final class Fetcher {
  private static final String LENGTH = "Content-Length: ";
  private static final String BLANK_LINE = "\r\n\r\n";
  private static final String LINK = "href=\"";

  private final InputStream in;
  private final OutputStream out;
  private final byte[] buffer = new byte[8192];

  Fetcher(InputStream in, OutputStream out) {
    this.in = in;
    this.out = out;
  }

  /** Fetches a page and returns the paths that it links to. */
  List<String> linksOf(String path) throws IOException {
    out.write(("GET " + path + " HTTP/1.1\r\nHost: localhost" + BLANK_LINE).getBytes(ISO_8859_1));
    String page = readResponse();
    var links = new ArrayList<String>();
    for (int at = page.indexOf(LINK); at >= 0; at = page.indexOf(LINK, at + 1)) {
      int start = at + LINK.length();
      links.add(page.substring(start, page.indexOf('"', start)));
    }
    return links;
  }

  private String readResponse() throws IOException {
    for (int length = 0; ; ) {
      int read = in.read(buffer, length, buffer.length - length);
      if (read <= 0) {
        throw new EOFException("The response is cut short, or too long");
      }
      length += read;
      String response = new String(buffer, 0, length, ISO_8859_1);
      if (isComplete(response)) {
        return response;
      }
    }
  }

  private static boolean isComplete(String response) {
    int headEnd = response.indexOf(BLANK_LINE);
    if (headEnd < 0) {
      return false;
    }
    int digits = response.indexOf(LENGTH) + LENGTH.length();
    int bodyLength = Integer.parseInt(response, digits, response.indexOf('\r', digits), 10);
    return response.length() >= headEnd + BLANK_LINE.length() + bodyLength;
  }
}
