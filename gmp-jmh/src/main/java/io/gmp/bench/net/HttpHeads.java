package io.gmp.bench.net;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** Finds the ends of the requests on one connection. It is all the parsing that any server does. */
final class HttpHeads {
  static final byte[] RESPONSE =
      "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 13\r\n\r\nHello, world!"
          .getBytes(US_ASCII);

  private static final int BLANK_LINE = 0x0d0a0d0a;

  private int lastFour;

  /** Returns whether {@code next} ends a request. */
  boolean endWith(byte next) {
    lastFour = lastFour << Byte.SIZE | Byte.toUnsignedInt(next);
    return lastFour == BLANK_LINE;
  }
}
