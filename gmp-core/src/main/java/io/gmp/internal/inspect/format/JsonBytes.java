package io.gmp.internal.inspect.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;

/** Writes the pieces of JSON as ASCII, through a buffer and without allocating. */
final class JsonBytes {
  private static final int CAPACITY = 1 << 16;
  private static final int MAX_DIGITS = 19;
  private static final HexFormat HEX = HexFormat.of();

  private final OutputStream out;
  private final byte[] buffer = new byte[CAPACITY];
  private int size;
  private long flushed;

  JsonBytes(OutputStream out) {
    this.out = out;
  }

  /** Prepares a short constant for {@link #raw}. Single quotes stand for double ones. */
  static byte[] piece(String json) {
    return json.replace('\'', '"').getBytes(US_ASCII);
  }

  JsonBytes raw(byte[] piece) throws IOException {
    makeRoom(piece.length);
    System.arraycopy(piece, 0, buffer, size, piece.length);
    size += piece.length;
    return this;
  }

  /** Writes a number that is not negative. */
  JsonBytes number(long value) throws IOException {
    makeRoom(MAX_DIGITS);
    int digits = 1;
    for (long bound = 10; digits < MAX_DIGITS && value >= bound; bound *= 10) {
      digits++;
    }
    return digits(value, digits);
  }

  /** Writes nanoseconds, not negative, as microseconds. */
  JsonBytes micros(long nanos) throws IOException {
    number(nanos / 1000).makeRoom(4);
    buffer[size++] = '.';
    return digits(nanos % 1000, 3);
  }

  private JsonBytes digits(long value, int count) {
    long rest = value;
    for (int i = size + count - 1; i >= size; i--) {
      buffer[i] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    size += count;
    return this;
  }

  /** Writes the inside of a string. Markup is escaped too, so the JSON can stand in a page. */
  JsonBytes text(String text) throws IOException {
    for (int i = 0; i < text.length(); i++) {
      makeRoom(6);
      char c = text.charAt(i);
      if (c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '>' && c != '&') {
        buffer[size++] = (byte) c;
      } else {
        buffer[size++] = '\\';
        buffer[size++] = 'u';
        for (int shift = 12; shift >= 0; shift -= 4) {
          buffer[size++] = (byte) HEX.toLowHexDigit(c >> shift);
        }
      }
    }
    return this;
  }

  private void makeRoom(int bytes) throws IOException {
    if (size + bytes > CAPACITY) {
      flush();
    }
  }

  void flush() throws IOException {
    if (size > 0) {
      out.write(buffer, 0, size);
      out.flush();
      flushed += size;
      size = 0;
    }
  }

  long written() {
    return flushed + size;
  }
}
