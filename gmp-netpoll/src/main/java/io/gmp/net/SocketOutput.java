package io.gmp.net;

import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.util.Objects;

/** The output stream of a {@link ConnSocket}. */
final class SocketOutput extends OutputStream {
  private final Conn conn;

  SocketOutput(Conn conn) {
    this.conn = conn;
  }

  @Override
  public void write(int value) throws IOException {
    try {
      conn.output().write(value);
    } catch (ClosedChannelException e) {
      throw closed(e);
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (length == 0) {
      return;
    }
    try {
      conn.output().write(bytes, offset, length);
    } catch (ClosedChannelException e) {
      throw closed(e);
    }
  }

  private SocketException closed(ClosedChannelException cause) {
    return conn.isOpen()
        ? new SocketException("Socket output is shutdown", cause)
        : Sockets.closed(cause);
  }

  @Override
  public void close() throws IOException {
    conn.close();
  }
}
