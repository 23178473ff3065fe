package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.wait.Deadlines;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** The input stream of a {@link ConnSocket}, with its SO_TIMEOUT. */
final class SocketInput extends InputStream {
  private static final int SKIP_BUFFER_BYTES = 8192;

  private final AbstractConn conn;
  private volatile int timeoutMillis;
  private volatile boolean shutdown;

  /** Once a Socket has read the end of the stream it goes on doing so, even after a close. */
  private volatile boolean sawEnd;

  SocketInput(AbstractConn conn) {
    this.conn = conn;
  }

  @Override
  public int read() throws IOException {
    try {
      return noteEnd(isAtEnd() ? -1 : conn.readByte(callDeadline()));
    } catch (ClosedChannelException e) {
      throw Sockets.closed(e);
    }
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (length == 0) {
      return 0;
    }
    try {
      return noteEnd(isAtEnd() ? -1 : conn.read(bytes, offset, length, callDeadline()));
    } catch (ClosedChannelException e) {
      throw Sockets.closed(e);
    }
  }

  private boolean isAtEnd() {
    return sawEnd || (shutdown && conn.isOpen());
  }

  private int noteEnd(int result) {
    if (result < 0) {
      sawEnd = true;
    }
    return result;
  }

  private long callDeadline() {
    int millis = timeoutMillis;
    return millis == 0 ? NEVER : Deadlines.after(TimeUnit.MILLISECONDS.toNanos(millis));
  }

  @Override
  public int available() throws IOException {
    try {
      return conn.available();
    } catch (ClosedChannelException e) {
      throw Sockets.closed(e);
    }
  }

  /**
   * Skips what has arrived in spite of a past deadline or an interrupt. TLS does that before it
   * closes, because a close with unread input resets the connection and drops unsent output.
   */
  @Override
  public long skip(long count) throws IOException {
    long skipped = 0;
    if (count > 0 && !isAtEnd()) {
      skipped = skipArrived(count);
    }
    return skipped + super.skip(count - skipped);
  }

  private long skipArrived(long most) throws IOException {
    long wanted = Math.min(most, available());
    ByteBuffer discarded = ByteBuffer.allocate((int) Math.min(wanted, SKIP_BUFFER_BYTES));
    long skipped = 0;
    try {
      while (skipped < wanted) {
        discarded.clear().limit((int) Math.min(wanted - skipped, discarded.capacity()));
        if (conn.tryReceive(discarded) <= 0) {
          break;
        }
        skipped += discarded.position();
      }
    } catch (ClosedChannelException e) {
      throw Sockets.closed(e);
    }
    return skipped;
  }

  @Override
  public void close() throws IOException {
    conn.close();
  }

  void shutdown() throws IOException {
    conn.ensureOpen();
    shutdown = true;
    conn.shutdownInput();
  }

  boolean isShutdown() {
    return shutdown;
  }

  int timeoutMillis() {
    return timeoutMillis;
  }

  void timeoutMillis(int millis) {
    timeoutMillis = millis;
  }
}
